# What compiled code alone refers to survives collections, on every thread.
@noinline fresh(n) = [string(i) for i in 1:n]
@noinline churn() = length(fill(-1, 20_000))
function walk(n)
    total = 0
    for text in fresh(n)
        total += parse(Int, text) + churn()
    end
    numbers = collect(1:n)
    @inbounds for i in 9:n
        total += numbers[i-8] + churn()
    end
    return total
end
println(walk(300)) # expect: 11927928
println(sum(fetch, [Threads.@spawn walk(100 + i) for i in 1:4])) # expect: 15799272
