# Reports. Their options are declared and checked in C, which takes each as text.

option_text(value)::String = string(value)
option_text(task::Task)::String = "task:$(task_id(task))"
option_text(ids::AbstractUnitRange)::String = isempty(ids) ? "!*" : "$(first(ids))-$(last(ids))"
option_text(values::Union{AbstractVector,AbstractSet,Tuple})::String =
    isempty(values) ? "!*" : join([option_text(value) for value in values], ",")

set_option(options::Handle, name::Symbol, value) =
    ccall(:profile_set_option, Nothing, (Handle, Any, Any), options, name, option_text(value))

function options_for(io::IO, store::Int, given)::Handle
    options = ccall(:profile_options, Handle, (Int, Int), store, Base.descriptor_of(io))
    size = get(io, :displaysize, nothing)
    size === nothing || set_option(options, :width, size[2])
    color = get(io, :color, nothing)
    color === nothing || set_option(options, :color, color)
    for (name, value) in given
        set_option(options, name, value)
    end
    return options
end

function define(profile::Handle, word::UInt64, frames::Vector{StackFrame})
    fields = Any[(frame.func, frame.file, frame.line, frame.from_c, frame.inlined, in_library(frame))
                 for frame in frames]
    ccall(:profile_define, Nothing, (Handle, UInt64, Any), profile, word, tuple(fields...))
end

# The file that a report will be written to, or "". Making the report keeps it as private as the quoted source.
destination_of(io::IO)::String = get(io, :report_path, "")

# Frees the profile. `complete` adds to it first.
function report_text(complete::Function, io::IO, profile::Handle, options::Handle)::String
    try
        complete(profile)
        return ccall(:profile_report, String, (Handle, Handle, Any), profile, options, destination_of(io))
    finally
        ccall(:lapse_profile_free, Nothing, (Handle,), profile)
    end
end

function recorded_report(io::IO, store::Int, given)::String
    options = options_for(io, store, given)
    return report_text(identity, io, ccall(:profile_take, Handle, (Int, Handle), store, options), options)
end

function built_report(complete::Function, io::IO, store::Int, given)::String
    options = options_for(io, store, given)
    return report_text(complete, io, ccall(:profile_create, Handle, (Int,), store), options)
end

report(io::IO, given)::String = recorded_report(io, TIME_STORE, given)

report(io::IO, given, others...) =
    throw(ArgumentError("a report takes the results of `fetch` and `getdict`, not $(join(map(typeof, others), ", "))"))

function report(io::IO, given, data::Vector{<:Unsigned}, table::AbstractDict = FrameTable())::String
    words = convert(Words, data)
    return built_report(io, TIME_STORE, given) do profile
        for (word, frames) in table
            define(profile, UInt64(word), frame_chain(frames))
        end
        ccall(:profile_add_words, Nothing, (Handle, Ptr{UInt64}, Int), profile, words, length(words))
    end
end

# A file is opened only once there is a report to put in it.
deliver(make::Function, given, io::IO, data...) = Base.print(io, make(io, given, data...))
deliver(make::Function, given, data...) = deliver(make, given, stdout, data...)
deliver(make::Function, given, path::AbstractString, data...) = deliver(make, given, path, 0, data...)
function deliver(make::Function, given, path::AbstractString, columns::Int, data...)
    text = make(IOContext(devnull, :displaysize => (0, columns), :report_path => String(path)), given, data...)
    open(io -> Base.print(io, text), path, "w")
    return nothing
end

"""
    print([io or path], [data, [table]]; options...)

Prints a report on the samples taken so far, or on results of `fetch` and `getdict`. `format` is `:tree`,
`:flat`, `:summary`, `:source` or `:callers`. An unknown option raises an error that lists them all.
"""
print(arguments...; options...) = deliver(report, options, arguments...)
