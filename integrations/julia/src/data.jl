# The samples in the form that the standard library's Profile gives, for the viewers that read that.

using Base.StackTraces: StackFrame

const FIELDS_OF_A_FRAME = 6

"""
    Lapse.fetch(; include_meta = true)

The samples, laid out as by `Profile.fetch`. The words are keys of the dictionary that [`Lapse.retrieve`](@ref)
gives, and not addresses.
"""
fetch(; include_meta::Bool = true)::Vector{UInt64} = copy(reinterpret(UInt64, request(["fetch", string(include_meta)])))

# Viewers open the files, so those that come with Julia get their paths back.
function path_of(file::AbstractString)::String
    startswith(file, "@Compiler/") && return normpath(Sys.BINDIR, Base.DATAROOTDIR, "julia", file[2:end])
    return startswith(file, "@") ? joinpath(Sys.STDLIB, file[2:end]) : file
end

function frames_of(words::Vector{UInt64})::Dict{UInt64,Vector{StackFrame}}
    table = Dict(word => StackFrame[] for word in words)
    fields = split(String(request(append!(["lookup"], string.(words)))), '\0')
    for start in 1:FIELDS_OF_A_FRAME:length(fields)-FIELDS_OF_A_FRAME
        key, name, file, line, from_c, inlined = fields[start:start+FIELDS_OF_A_FRAME-1]
        word = parse(UInt64, key)
        push!(table[word], StackFrame(Symbol(name), Symbol(path_of(file)), parse(Int, line), nothing,
                                      from_c == "1", inlined == "1", word))
    end
    foreach(frames -> isempty(frames) && push!(frames, Base.StackTraces.UNKNOWN), values(table))
    return table
end

"""
    data, lidict = Lapse.retrieve(; include_meta = true)

The samples and their frames, for `Profile.print(data, lidict)` and for the viewers that take those two.
"""
function retrieve(; include_meta::Bool = true)::Tuple{Vector{UInt64},Dict{UInt64,Vector{StackFrame}}}
    data = fetch(; include_meta)
    return data, frames_of(unique(fetch(include_meta = false)))
end
