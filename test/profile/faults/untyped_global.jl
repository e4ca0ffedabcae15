# Planted fault: smooth! (reads the global `weight`, which is neither constant nor typed)
weight = 0.25

function smooth!(values::Vector{Float64})
    for i in 2:length(values)
        values[i] = weight * values[i] + (1.0 - weight) * values[i-1]
    end
end

function refill!(values::Vector{Float64})
    for i in 1:length(values)
        values[i] += sqrt(i)
    end
end

function main()
    values = zeros(10000)
    for _ in 1:500
        refill!(values)
        smooth!(values)
    end
    println(round(Int, log(sum(values))))
end

main()
