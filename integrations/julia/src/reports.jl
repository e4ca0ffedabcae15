# Reports and files. Their options are declared and checked in C, which takes each as text.

option_text(name::Symbol, value)::String = string(value)
option_text(name::Symbol, id::Integer)::String = name === :threads ? "threadid $id" : string(id)
option_text(name::Symbol, values::Union{AbstractVector,AbstractSet,Tuple})::String =
    isempty(values) ? "!*" : join([option_text(name, value) for value in values], ",")

function option_words(options)::Vector{String}
    words = String[]
    for (name, value) in options
        push!(words, string(name), option_text(name, value))
    end
    return words
end

# What was typed at the REPL has no file. The REPL numbers its entries by their place in this session's history.
function repl_entries()::Vector{String}
    try
        history = Base.active_repl.interface.modes[1].hist
        return history.history[history.start_idx+1:end]
    catch
        return String[]
    end
end

function report(kind::String, path::String, options::Vector{String})::String
    @lock RECORDER.lock begin
        entries = repl_entries()
        for number in RECORDER.sources_sent+1:length(entries)
            request(["source", "REPL[$number]", entries[number]])
        end
        RECORDER.sources_sent = length(entries)
        return String(request(append!([kind, path], options)))
    end
end

function layout_words(io::IO)::Vector{String}
    is_fitted = io isa Base.TTY || haskey(io, :displaysize)
    return ["width", string(is_fitted ? displaysize(io)[2] : 0), "color", string(get(io, :color, false))]
end

"""
    Lapse.print([io or path]; options...)

Prints a report on the samples taken so far. `format` is `:summary`, `:tree`, `:flat`, `:source` or `:callers`.
The other keywords of `Profile.print` work too, such as `C`, `recur`, `mincount` and `groupby`. An unknown one
raises an error that lists them all.
"""
function print(io::IO = stdout; options...)::Nothing
    write(io, report("print", "", append!(layout_words(io), option_words(options))))
    return nothing
end

function print(path::AbstractString; options...)::Nothing
    write(path, report("print", abspath(path), append!(layout_words(devnull), option_words(options))))
    return nothing
end

"""
    Lapse.save(path; options...)

Saves the samples in the format of the path's ending: `.html`, `.pb.gz`, `.folded` or `.speedscope.json`.
"""
function save(path::AbstractString; options...)::Nothing
    notice = report("save", abspath(path), option_words(options))
    isempty(notice) || println(stderr, notice)
    return nothing
end
