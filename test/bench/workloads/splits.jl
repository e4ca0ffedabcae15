# Work whose split the program measures itself, on the kernel's clocks.
using Profile
include("timing.jl")

const MONOTONIC_CLOCK, THREAD_CLOCK = 1, 3
const DELAY = 0.001
const SAMPLES = 10_000
const BLOCK = zeros(UInt8, 1 << 20)
const ZEROS = zeros(UInt8, 1 << 24)

function clock_seconds(clock::Int)::Float64
    parts = [0, 0]
    ccall(:clock_gettime, Cint, (Cint, Ptr{Int}), clock, parts)
    return parts[1] + parts[2] / 1e9
end

@noinline long_part() = SINK[] = compute(rand(1_000_000:3_000_000))
@noinline short_part() = SINK[] = compute(rand(100_000:500_000))
@noinline other_part() = SINK[] = compute(rand(500_000:1_500_000))
@noinline kernel_part() = ccall(:getrandom, Int, (Ptr{UInt8}, Csize_t, Cuint), BLOCK, rand(100_000:500_000), 0)
@noinline foreign_part() = ccall(:memchr, Ptr{UInt8}, (Ptr{UInt8}, Cint, Csize_t), ZEROS, 1, length(ZEROS))
@noinline sleeping_part() = sleep(0.002)
@noinline blocked_part() = ccall(:usleep, Cint, (Cuint,), rand(500:1500))

"Runs the parts in turn for `seconds` of the clock, and gives each one's own seconds."
function take_turns(parts::Vector{Function}, clock::Int, seconds::Float64)::Vector{Float64}
    spent = zeros(length(parts))
    last = clock_seconds(clock)
    while sum(spent) < seconds
        for (index, part) in enumerate(parts)
            part()
            now = clock_seconds(clock)
            spent[index] += now - last
            last = now
        end
    end
    return spent
end

function on_threads(parts::Vector{Function}, seconds::Float64)::Vector{Float64}
    tasks = [Threads.@spawn take_turns(Function[part], THREAD_CLOCK, seconds * share)
             for (part, share) in zip(parts, (0.5, 0.3, 0.2))]
    return [fetch(task)[1] for task in tasks]
end

function compare(name::String, parts::Vector{Function}, truth::Vector{Float64})
    data, frames = Profile.retrieve(include_meta = false)
    counts = map(parts) do part
        words = Set(word for (word, chain) in frames if any(frame -> frame.func == Symbol(string(part)), chain))
        count(in(words), data)
    end
    total = count(iszero, data)
    worst = maximum(abs(n / total - seconds / sum(truth)) for (n, seconds) in zip(counts, truth))
    println(name, " worst_points ", 100worst, " total_percent ", 100abs(total * DELAY / sum(truth) - 1))
    Profile.clear()
end

lines = Function[long_part, short_part, kernel_part, foreign_part]
threads = Function[long_part, other_part, short_part]
waits = Function[long_part, sleeping_part, blocked_part, kernel_part]
foreach(parts -> take_turns(parts, MONOTONIC_CLOCK, 0.3), (lines, threads, waits))

Profile.init(delay = DELAY)
compare("lines", lines, @profile take_turns(lines, THREAD_CLOCK, SAMPLES * DELAY))
compare("threads", threads, @profile on_threads(threads, SAMPLES * DELAY))
compare("waits", waits, @profile_walltime take_turns(waits, MONOTONIC_CLOCK, SAMPLES * DELAY))
