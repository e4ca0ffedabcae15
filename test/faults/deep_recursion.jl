# Past the depth limit a stack keeps both ends, and the loss is counted.
# lapse only
include("samples.jl")

@noinline function descend(depth)
    depth == 0 && return until_sampled(spin_briefly)
    used = descend(depth - 1)
    SINK[1] += 1
    return used
end

@noinline outermost() = descend(100_000) + 1

@profile outermost()
deep = filter(stack -> passes_through(stack, :until_sampled), stacks())
println(!isempty(deep) && samples_in(:outermost, deep) == length(deep)) # expect: true
println(Profile.stats().too_deep >= length(deep)) # expect: true
println(Profile.stats().cut) # expect: 0
