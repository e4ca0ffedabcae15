# More spinners than cores, some of them late, each get what their CPU clocks say.
# lapse only
# modes: auto
include("samples.jl")

@noinline early() = spin(80) + 0.0
@noinline late() = (sleep(0.1); spin(80) + 0.0)

function race()
    first = [Threads.@spawn early() for _ in 1:4]
    second = [Threads.@spawn late() for _ in 1:2]
    return sum(fetch, first), sum(fetch, second)
end

early_used, late_used = @profile race()
margin = 30 + Profile.stats().no_stack
spinning = filter(stack -> passes_through(stack, :spin), stacks())
println(near(samples_in(:early, spinning), early_used, margin)) # expect: near
println(near(samples_in(:late, spinning), late_used, margin)) # expect: near
