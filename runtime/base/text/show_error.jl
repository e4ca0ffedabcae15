# The messages of exceptions, and the report of one that nothing caught.
export showerror

const WithMessage =
    Union{ArgumentError,AssertionError,DimensionMismatch,OverflowError,ParseError,IOError,
          InvalidStateException}

showerror(io::IO, exception) = show(io, exception)
showerror(io::IO, exception, trace::AbstractVector) = (showerror(io, exception); print_trace(io, trace))
showerror(io::IO, e::ErrorException) = print(io, e.msg)
showerror(io::IO, e::WithMessage) = print(io, nameof(typeof(e)), ": ", e.msg)
showerror(io::IO, ::DivideError) = print(io, "DivideError: integer division error")
showerror(io::IO, ::EOFError) = print(io, "EOFError: read end of file")
showerror(io::IO, ::InterruptException) = print(io, "InterruptException:")
showerror(io::IO, ::StackOverflowError) = print(io, "StackOverflowError:")
showerror(io::IO, ::UndefRefError) = print(io, "UndefRefError: access to undefined reference")
showerror(io::IO, e::DomainError) = print(io, "DomainError with ", e.val, ":\n", e.msg)
showerror(io::IO, e::InexactError) =
    print(io, "InexactError: ", e.func, '(', nameof(e.args[1]) === e.func ? "" : "$(e.args[1]), ",
          repr(e.args[2]), ')')
showerror(io::IO, e::KeyError) =
    print(io, "KeyError: key ", repr(e.key; context = :limit => true), " not found")
showerror(io::IO, e::UndefKeywordError) =
    print(io, "UndefKeywordError: keyword argument `", e.var, "` not assigned")
showerror(io::IO, e::SystemError) =
    print(io, "SystemError: ", e.prefix, ": ", unsafe_string(ccall(:strerror, Cstring, (Int32,), e.errnum)))
showerror(io::IO, e::LoadError) =
    print(io, "LoadError: ", sprint(showerror, e.error), "\nin expression starting at ", e.file, ':', e.line)

function showerror(io::IO, e::UndefVarError)
    print(io, "UndefVarError: `", e.var, "` not defined")
    is_left_out(e.var, e.scope) && print(io, ": it is part of Julia, but outside the subset that Lapse runs")
    return nothing
end

index_text(index) =
    index isa Tuple ? join(map(index_text, index), ", ") : repr(index; context = :limit => true)

function showerror(io::IO, e::BoundsError)
    print(io, "BoundsError")
    isdefined(e, :a) && print(io, ": attempt to access ", summary(e.a))
    isdefined(e, :i) && print(io, " at index [", index_text(e.i), ']')
    return nothing
end

function showerror(io::IO, e::StringIndexError)
    s = e.string
    nearby = filter(<=(ncodeunits(s)), [thisind(s, e.index), nextind(s, e.index)])
    print(io, "StringIndexError: invalid index [", e.index, "], valid nearby ",
          length(nearby) == 1 ? "index " : "indices ")
    join(io, ("[$i]=>$(repr(s[i]))" for i in nearby), ", ")
end

function showerror(io::IO, e::FieldError)
    names = fieldnames(e.type)
    print(io, "FieldError: type ", nameof(e.type), " has no field `", e.field, '`')
    isempty(names) || print(io, ", available fields: `", join(names, "`, `"), '`')
    return nothing
end

function showerror(io::IO, e::TypeError)
    if e.expected === Bool && !startswith(String(e.func), "keyword")
        return print(io, "TypeError: non-boolean (", typeof(e.got), ") used in boolean context")
    end
    got = e.got isa Type ? dispatch_type(e.got) : "a value of type $(typeof(e.got))"
    print(io, "TypeError: in ", e.func, e.context == "" ? "" : ", in ", e.context)
    print(io, ", expected ", e.expected, ", got ", got)
end

function call_text(f, arguments::Tuple, keywords)
    named = isempty(keywords) ? "" :
        "; " * join(("$name::$(typeof(value))" for (name, value) in keywords), ", ")
    return string(f, '(', join(("::$(dispatch_type(x))" for x in arguments), ", "), named, ')')
end

function showerror(io::IO, e::MethodError)
    f, arguments, keywords = e.f === keyword_call ? (e.args[2], e.args[3:end], e.args[1]) : (e.f, e.args, ())
    print(io, "MethodError: ")
    if e.ambiguous
        print(io, call_text(f, arguments, keywords), " is ambiguous.")
    elseif f === convert && length(arguments) == 2
        print(io, "Cannot `convert` an object of type ", typeof(arguments[2]), " to an object of type ",
              arguments[1])
    elseif f isa Union{Function,Type}
        print(io, "no method matching ", call_text(f, arguments, keywords))
    else
        print(io, "objects of type ", typeof(f), " are not callable")
    end
end

function showerror(io::IO, e::TaskFailedException)
    nested = sprint(showerror, e.task.result, locations(e.task.thrown))
    print(io, "TaskFailedException\n\n    nested task error: ", replace(nested, '\n' => "\n    "))
end

function showerror(io::IO, e::CompositeException)
    isempty(e) && return print(io, "CompositeException()")
    showerror(io, e.exceptions[1])
    length(e) > 1 && print(io, "\n\n...and ", counted(length(e) - 1, "more exception"), '.')
    return nothing
end

# The frames of the hosted program, without those of the library that started it.
function program_frames(trace::AbstractVector)
    frames = stacktrace(trace)
    return frames[1:something(findlast(frame -> !StackTraces.in_library(frame), frames), 0)]
end

# The length of the shortest run of frames from `start` that comes at least three times over, and how often it
# comes.
function repetition(frames::Vector, start::Int)
    for period in 1:8
        stop = start + period
        while stop <= length(frames) && frames[stop] == frames[stop-period]
            stop += 1
        end
        stop - start >= 3 * period && return (period, (stop - start) ÷ period)
    end
    return (1, 1)
end

function print_frame(io::IO, frame, label::String)
    print(io, '\n', label, ' ', frame.func)
    frame.line < 0 && return nothing
    print(io, '\n', lpad('@', length(label)), ' ', frame.file, ':', frame.line,
          frame.inlined ? " [inlined]" : "")
end

function print_trace(io::IO, trace::AbstractVector)
    frames = program_frames(trace)
    isempty(frames) || print(io, "\nStacktrace:")
    width = ndigits(length(frames)) + 3
    i = 1
    while i <= length(frames)
        period, times = repetition(frames, i)
        for number in i:i+period-1
            print_frame(io, frames[number], lpad("[$number]", width))
        end
        times > 1 && print(io, "\n--- the above ", counted(period, "frame"), " repeated ", times - 1,
                           " more times ---")
        i += period * times
    end
end

show_backtrace(io::IO, trace::AbstractVector) = print_trace(io, trace)

# A program's text must not be able to drive the terminal.
harmless(text::String) =
    join(c == '\n' || c == '\t' || isvalid(c) && !iscntrl(c) ? string(c) : escaped(c, '0') for c in text)

shell_word(text::String) =
    !isempty(text) && all(c -> isletter(c) || isdigit(c) || c in "/._-=+,:", text) ? text :
    "'" * replace(text, "'" => "'\\''") * "'"

# What a program that was refused can be profiled with.
function way_around(message::String)
    is_refusal = occursin("Lapse does not support", message) || occursin("outside the subset", message)
    is_refusal && isfile(PROGRAM_FILE) || return ""
    return "\nTo profile it on real Julia: lapse record -- julia " * join(map(shell_word, [PROGRAM_FILE; ARGS]), ' ')
end

function report_error(thrown::Thrown)
    exception = thrown.exception
    message = try
        sprint(showerror, exception; context = :limit => true)
    catch
        string(typeof(exception), " (showing it raised another error)")
    end
    trace = exception isa ParseError ? "" : sprint(print_trace, locations(thrown))
    println(stderr, "ERROR: ", harmless(message * trace * way_around(message)))
end
