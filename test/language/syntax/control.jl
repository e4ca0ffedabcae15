function classify(n)
    if n < 0
        "negative"
    elseif n == 0
        "zero"
    elseif n < 10 "small" else "large" end
end
println(map(classify, (-1, 0, 5, 50))) # expect: ("negative", "zero", "small", "large")
println((if false 1 end, while false end, for i in 1:0 end, begin end, let; end)) # expect: (nothing, nothing, nothing, nothing, nothing)
println((true && 5, false || "x", false && error(), true || error())) # expect: (5, "x", false, true)
println(try 1 && true catch e typeof(e) end) # expect: TypeError
println(try if nothing end catch e typeof(e) end) # expect: TypeError
function loops()
    seen = Any[]
    for i in 1:3, j in i:3
        j == 2 && continue
        i == 3 && break
        push!(seen, (i, j))
        i = 100
    end
    for i in 1:2
        for j in 1:5
            j > 1 && break
            push!(seen, i)
        end
    end
    n = 0
    while (n += 1) < 10
        isodd(n) && continue
        n > 5 && break
        push!(seen, n)
    end
    for (index, (a, b)) in enumerate([(1, 2)])
        push!(seen, index + a + b)
    end
    for x::Float64 = 1:1 push!(seen, x) end
    return seen
end
println(loops()) # expect: Any[(1, 1), (1, 3), (2, 3), 1, 2, 2, 4, 4, 1.0]
function early(v)
    for x in v
        x > 1 && return x, :found
        x < 0 && return
    end
    v === nothing ? (return 1) : 2
end
println((early([1, 2]), early([-1]), early([0]))) # expect: ((2, :found), nothing, 2)
function rebinds_collection()
    v = [1, 2, 3]
    total = 0
    for x in v
        v = [100]
        total += x
    end
    total
end
println(rebinds_collection()) # expect: 6
