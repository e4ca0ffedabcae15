# The sampling profiler. The work is done in C, so that a report never waits for the compiler.
using Base.StackTraces: StackFrame, in_library

# As in lapse.h.
const CPU_MODE = 0
const WALL_MODE = 1
const ALLOCATIONS_MODE = 2
const TIME_STORE = 0
const ALLOCATIONS_STORE = 1

const Handle = Ptr{Nothing}
const Words = Vector{UInt64}
const FrameTable = Dict{UInt64,Vector{StackFrame}}

# What @profile and @profile_walltime expand to.
start_region(mode::Symbol) = ccall(:profile_start, Nothing, (Int,), mode === :wall ? WALL_MODE : CPU_MODE)
stop_region() = ccall(:profile_stop, Nothing, ())

"Whether a profiled region is open, on any thread."
is_running()::Bool = ccall(:profile_is_running, Bool, ())

"Forgets the samples of time taken so far."
clear() = ccall(:profile_clear, Nothing, (Int,), TIME_STORE)

"""
    init(; n, delay, jitter, threads)

Changes the memory budget in words, the seconds between samples, whether their times are random, and which
threads and tasks are sampled. Keeps the samples taken so far. With no argument, gives `(n, delay)`.
"""
function init(; n = nothing, delay = nothing, jitter = nothing, threads = nothing, limitwarn::Bool = true,
              unknown...)
    for (name, _) in unknown
        throw(ArgumentError("Profile.init has no option `$name`; its options are n, delay, jitter, threads"))
    end
    old_n, old_delay, old_jitter, old_threads = ccall(:profile_settings, Any, ())
    if n === nothing && delay === nothing && jitter === nothing && threads === nothing
        return (UInt64(old_n), old_delay)
    end
    ccall(:profile_set_settings, Nothing, (Int, Float64, Bool, Any),
          setting(:n, n, old_n, Integer, "a whole number of words"),
          setting(:delay, delay, old_delay, Real, "a number of seconds"),
          setting(:jitter, jitter, old_jitter, Bool, "true or false"),
          threads === nothing ? old_threads : option_text(threads))
    return nothing
end

init(n::Integer, delay::Real; limitwarn::Bool = true) = init(; n, delay)

function setting(name::Symbol, given, old, kind::Type, expected::String)
    given === nothing && return old
    given isa kind || throw(ArgumentError("$name cannot be $(repr(given)): it must be $expected"))
    return given
end

"The seconds for which a running program profiles itself when it gets SIGUSR1."
get_peek_duration()::Float64 = ccall(:peek_duration, Float64, ())

function set_peek_duration(seconds::Float64)
    0 <= seconds <= 86_400 || throw(ArgumentError("the duration cannot be $seconds: it must be from 0 to a day"))
    ccall(:peek_set_duration, Nothing, (Float64,), seconds)
end

"Names the calling thread, for reports and for the option `threads`."
name_thread(name::AbstractString) = ccall(:profile_name_thread, Nothing, (Any,), String(name))

# A task can run before whoever scheduled it has stored its id.
function task_id(task::Task)::Int
    task === current_task() && return ccall(:task_current_id, Int, ())
    istaskstarted(task) || throw(ArgumentError("a task has no id until it is scheduled"))
    return task.id
end

"Names a task, by default the calling one, for reports and for the options `threads` and `tasks`."
name_task(task::Task, name::AbstractString) =
    ccall(:profile_name_task, Nothing, (UInt64, Any), task_id(task), String(name))
name_task(name::AbstractString) = name_task(current_task(), name)

"What sampling has done and cost since the last `clear`. The last five fields count samples that lost detail."
struct Stats
    samples::Int
    stacks_walked::Int
    signals_sent::Int
    elapsed_seconds::Float64
    sampler_cpu_seconds::Float64
    memory_bytes::Int
    cut::Int
    too_deep::Int
    no_stack::Int
    no_time_stamp::Int
    merged::Int
end

stats()::Stats = Stats(ccall(:profile_stats, Any, (Int,), TIME_STORE)...)

function Base.show(io::IO, counts::Stats)
    fields = ["$name = $(getfield(counts, name))" for name in Core.field_names(Stats)]
    Base.print(io, "(", join(fields, ", "), ")")
end

Core.include_library(Profile, "profile_data.jl")
Core.include_library(Profile, "profile_print.jl")
Core.include_library(Profile, "profile_files.jl")

const Allocs = Core.library_module(:Allocs, Profile)
