# lapse only
# slow modes: no all
function nested(depth)
    inner = []
    for _ in 1:depth
        inner = Any[inner]
    end
    return inner
end
println(length(repr(nested(2000)))) # expect: 10005
println(try repr(nested(1_000_000)) catch e; e end) # expect: StackOverflowError()
