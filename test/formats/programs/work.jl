# Spends time and memory in two functions, one of them through the other.
@noinline function inner(rounds)
    total = 0.0
    for _ in 1:rounds
        for i in collect(1:10000)
            total += sqrt(i)
        end
    end
    return total
end

@noinline outer() = inner(4000) + 1

outer()
inner(2000)
sleep(0.02)
