# The allocation profiler, whose samples go through the same store and reports as those of time.
using Base.StackTraces: StackFrame

const Handle = Profile.Handle
const Words = Profile.Words
const STORE = Profile.ALLOCATIONS_STORE

# As in heap_sampling.h.
const FALLING_RATE = -1.0

const RATES_LOCK = ReentrantLock()
# Of the regions that are open, innermost last.
const RATES = Float64[]

# What Profile.Allocs.@profile expands to.
function start_region(; sample_rate = nothing)
    sample_rate === nothing || (sample_rate isa Real && 0 <= sample_rate <= 1) ||
        throw(ArgumentError("sample_rate cannot be $(repr(sample_rate)): it must be from 0 to 1"))
    rate = sample_rate === nothing ? FALLING_RATE : Float64(sample_rate)
    lock(RATES_LOCK)
    try
        ccall(:profile_start, Nothing, (Int,), Profile.ALLOCATIONS_MODE)
        push!(RATES, rate)
    finally
        unlock(RATES_LOCK)
    end
    set_rate(rate)
end

function stop_region()
    set_rate(0.0)
    lock(RATES_LOCK)
    try
        pop!(RATES)
        ccall(:profile_stop, Nothing, ())
        isempty(RATES) || set_rate(RATES[end])
    finally
        unlock(RATES_LOCK)
    end
    return nothing
end

"Samples allocations until the matching `stop`, as `@profile` does for an expression."
start(; sample_rate = nothing) = start_region(; sample_rate)

stop() = isempty(RATES) ? nothing : stop_region()

set_rate(rate::Float64) = ccall(:heap_sample_allocations, Nothing, (Float64,), rate)

"Forgets the allocations sampled so far."
clear() = ccall(:profile_clear, Nothing, (Int,), STORE)

"A sampled allocation of `size` bytes, which stands for `count` like it."
struct Alloc
    type::Any
    stacktrace::Vector{StackFrame}
    size::Int
    task::UInt64
    timestamp::UInt64
    count::Float64
    thread::Int
end

struct AllocResults
    allocs::Vector{Alloc}
end

function stack_frames(snapshot::Handle, stack::Int, table::Profile.FrameTable)::Vector{StackFrame}
    words = Words(undef, ccall(:profile_allocation_depth, Int, (Handle, Int), snapshot, stack))
    resize!(words, ccall(:profile_allocation_stack, Int, (Handle, Int, Ptr{UInt64}), snapshot, stack, words))
    frames = StackFrame[]
    for word in words
        haskey(table, word) || (table[word] = Base.StackTraces.lookup(word))
        append!(frames, table[word])
    end
    return frames
end

"The allocations sampled so far."
function fetch()::AllocResults
    stack_count, sample_count = Ref{Int}(0), Ref{Int}(0)
    snapshot = ccall(:profile_allocations_take, Handle, (Ref{Int}, Ref{Int}), stack_count, sample_count)
    try
        table = Profile.FrameTable()
        stacks = Any[stack_frames(snapshot, stack, table) for stack in 0:stack_count[]-1]
        allocs = Vector{Alloc}(undef, sample_count[])
        ccall(:profile_allocations_fill, Nothing, (Handle, Ptr{Any}, Any, Ptr{Alloc}), snapshot, stacks.data, Alloc,
              allocs.data)
        return AllocResults(allocs)
    finally
        ccall(:lapse_snapshot_free, Nothing, (Handle,), snapshot)
    end
end

function add_allocations(profile::Handle, allocs::Vector{Alloc})
    known = Dict{Tuple{Symbol,Symbol,Int},UInt64}()
    for alloc in allocs
        words = map(alloc.stacktrace) do frame
            get!(known, (frame.func, frame.file, frame.line)) do
                word = UInt64(length(known) + 1)
                Profile.define(profile, word, [frame])
                word
            end
        end
        ccall(:profile_add_allocation, Nothing, (Handle, Ptr{UInt64}, Int, Any, Int, Float64, Int, UInt64), profile,
              convert(Words, words), length(words), string(alloc.type), round(Int, alloc.size * alloc.count),
              alloc.count, alloc.thread, alloc.task)
    end
end

report(io::IO, given)::String = Profile.recorded_report(io, STORE, given)
report(io::IO, given, results::AllocResults)::String =
    Profile.built_report(profile -> add_allocations(profile, results.allocs), io, STORE, given)

"""
    print([io or path], [results]; options...)

As `Profile.print`, in estimated bytes; with `units = :samples`, in estimated numbers of allocations.
"""
print(arguments...; options...) = Profile.deliver(report, options, arguments...)

"As `Profile.snapshot`, for the allocations sampled so far."
snapshot(; source::Bool = true) = Profile.take_snapshot(STORE, source)

"As `Profile.save`, for the allocations sampled so far."
save(path::AbstractString; options...) = Profile.save_store(path, STORE, options)
