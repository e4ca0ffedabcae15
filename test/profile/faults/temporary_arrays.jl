# Planted fault: drift (makes a new array at each step, where `a .+= b` makes none)
function drift(a::Vector{Float64}, b::Vector{Float64}, steps::Int)
    for _ in 1:steps
        a = a + b
    end
    return a
end

println(sum(drift(zeros(200), ones(200), 3_000_000)))
