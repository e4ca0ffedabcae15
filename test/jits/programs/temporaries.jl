function smooth(field::Vector{Float64})::Vector{Float64}
    return (field[1:end-2] + field[2:end-1] + field[3:end]) / 3  # fault
end

function main()
    field = [sin(i) for i in 1:40]
    total = 0.0
    for _ in 1:1_500_000
        total += smooth(field)[1]
    end
    println(round(total))
end

main()
