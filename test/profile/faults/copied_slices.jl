# Planted fault: total (copies each column, where a view would do)
function total(table::Matrix{Float64}, rounds::Int)
    result = 0.0
    for _ in 1:rounds, j in axes(table, 2)
        result += sum(table[:, j])
    end
    return result
end

println(total(ones(100, 300), 20_000))
