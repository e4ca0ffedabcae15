# Three levels of inlining from two callers, with a call at the end of each line and each body.
# lapse only
include("samples.jl")

@inline inner() = until_sampled(spin_briefly)
@inline middle() = inner()
@inline outer() = middle()

@noinline function first_caller()
    outer()
    SINK[1] += 1
end

@noinline function second_caller()
    SINK[1] += 2
    return outer()
end

function callers_of_work(stack)
    hosted = filter(frame -> !frame.from_c, stack)
    position = findfirst(frame -> frame.func == :until_sampled, hosted)
    return join(["$(frame.func):$(frame.line)" for frame in hosted[position+1:position+4]], " ")
end

@profile (first_caller(); second_caller())
all_stacks = stacks()
foreach(println, sort(collect(Set(callers_of_work(stack) for stack in all_stacks if passes_through(stack, :until_sampled)))))
# expect: inner:5 middle:6 outer:7 first_caller:10
# expect: inner:5 middle:6 outer:7 second_caller:16
# A tick that is due as the region ends gets no stack, and its record has only the mark of that.
was_seen(stack) = length(stack) > 1
println(all(stack -> all(frame -> frame.from_c || frame.line > 0, stack), filter(was_seen, all_stacks))) # expect: true
