# Names, files and lines for the locations in a backtrace or a profile.
import Base: ==, hash, show
export StackFrame, StackTrace, stacktrace

struct StackFrame
    func::Symbol
    file::Symbol
    line::Int
    linfo::Any # :library for the runtime's own library, and otherwise nothing
    from_c::Bool
    inlined::Bool
    pointer::UInt64
end

StackFrame(func, file, line) = StackFrame(Symbol(func), Symbol(file), line, nothing, false, false, 0)

const UNKNOWN = StackFrame(Symbol(""), Symbol(""), -1, nothing, true, false, 0)

const StackTrace = Vector{StackFrame}

in_library(frame::StackFrame) = frame.linfo === :library
place(frame::StackFrame) = (frame.func, frame.file, frame.line, frame.from_c, frame.inlined)
==(a::StackFrame, b::StackFrame) = place(a) == place(b)
hash(frame::StackFrame, seed::UInt64) = hash(place(frame), seed)

function show(io::IO, frame::StackFrame)
    frame.func === Symbol("") && return print(io, "ip:", "0x", string(frame.pointer; base = 16))
    print(io, frame.func)
    frame.file === Symbol("") ||
        print(io, " at ", basename(String(frame.file)), ':', frame.line >= 0 ? frame.line : "?")
    frame.inlined && print(io, " [inlined]")
    return nothing
end

# The frames at one location, innermost first.
function lookup(location::Union{Ptr,UInt64})
    address = UInt64(location)
    frames = StackFrame[]
    for (func, file, line, from_c, inlined, library) in ccall(:trace_lookup, Any, (UInt64,), address)
        push!(frames, StackFrame(func, file, line, library ? :library : nothing, from_c, inlined, address))
    end
    return isempty(frames) ? [StackFrame(Symbol(""), Symbol(""), -1, nothing, true, false, address)] : frames
end

stacktrace(frames::StackTrace) = frames

function stacktrace(trace::AbstractVector, with_c::Bool = false)
    known = Dict{UInt64,StackTrace}()
    frames = StackFrame[]
    for location in trace
        append!(frames, get!(() -> lookup(location), known, UInt64(location)))
    end
    filter!(frame -> with_c || !frame.from_c, frames)
    own = findfirst(frame -> in_library(frame) && frame.func === :backtrace, frames)
    return own === nothing ? frames : deleteat!(frames, 1:own)
end

function stacktrace(with_c::Bool = false)
    frames = stacktrace(backtrace(), with_c)
    return deleteat!(frames,
                     1:something(findfirst(frame -> !frame.from_c && !in_library(frame), frames), 1)-1)
end

# Removes the frames up to and including the last one of the named functions.
remove_frames!(frames::StackTrace, name::Symbol) = remove_frames!(frames, [name])
remove_frames!(frames::StackTrace, names::Vector{Symbol}) =
    deleteat!(frames, 1:something(findlast(frame -> frame.func in names, frames), 0))
