# What the scripts in this directory share. They judge by CPU clocks, so that they hold on a busy machine.
using Profile

function cpu_ns()
    CLOCK_THREAD_CPUTIME_ID = 3
    parts = [0, 0]
    ccall(:clock_gettime, Cint, (Cint, Ptr{Int}), CLOCK_THREAD_CPUTIME_ID, parts)
    return parts[1] * 1_000_000_000 + parts[2]
end

const SINK = [1]

@noinline function churn(rounds)
    x = SINK[1]
    for _ in 1:rounds
        x = (x * 6364136223846793005 + 1) ⊻ (x >>> 7)
    end
    SINK[1] = x
end

# Uses this much CPU time, and returns what it really used.
@noinline function spin(milliseconds)
    start = cpu_ns()
    while cpu_ns() - start < milliseconds * 1_000_000
        churn(2000)
    end
    return (cpu_ns() - start) / 1_000_000
end

# Repeats `work` until a stack has surely been taken inside this call, however late the sampler is.
@noinline function until_sampled(work)
    enough = Profile.stats().stacks_walked + 5
    while Profile.stats().stacks_walked < enough
        work()
    end
    return 0.0
end

# Its foreign calls come every few microseconds, so that most of its stacks come from the CPU timer.
spin_briefly() = spin(5)

# Each sample's frames, innermost first.
function stacks()
    data, frames = Profile.retrieve(include_meta = false)
    result = Vector{Base.StackTraces.StackFrame}[]
    current = Base.StackTraces.StackFrame[]
    for word in data
        if word == 0
            push!(result, current)
            current = Base.StackTraces.StackFrame[]
        else
            append!(current, frames[word])
        end
    end
    return result
end

passes_through(stack, name) = any(frame -> frame.func == name, stack)
samples_in(name, among = stacks()) = count(stack -> passes_through(stack, name), among)

# "near", or else the figures, for the test's failure to show.
near(measured, truth, margin) = abs(measured - truth) <= margin ? "near" : "$measured, not $truth"
between(measured, least, most, margin) = near(measured, (least + most) / 2, (most - least) / 2 + margin)

# What `work` returns, and the milliseconds of CPU time that it took, compiling included.
function with_cpu_time(work)
    start = cpu_ns()
    result = work()
    return result, (cpu_ns() - start) / 1_000_000
end

spin(20)
