# Searching in strings, and splitting and stripping them.
export occursin, contains, startswith, endswith, split, rsplit, eachsplit, strip, lstrip, rstrip, chomp, chop,
       chopprefix, chopsuffix

# A pattern is a string, or else stands for one character: it is the character, several of them, or a test.
const CharSet = Union{AbstractVector{Char},AbstractSet{Char},Tuple{Vararg{Char}}}
const CharPattern = Union{Char,CharSet,Function}

matches(pattern::Char, c::Char) = pattern == c
matches(pattern::CharSet, c::Char) = c in pattern
matches(pattern::Function, c::Char) = pattern(c)::Bool

# These give the first byte of a match and the byte after it; the first is zero if there is no match.
function next_match(pattern::AbstractString, s::AbstractString, from::Int)
    found = ccall(:bytes_find, Int, (Bytes, Int, Bytes, Int),
                  pointer(s, from), ncodeunits(s) - from + 1, pointer(pattern), ncodeunits(pattern))
    return found < 0 ? (0, 0) : (from + found, from + found + ncodeunits(pattern))
end

@inline function next_match(pattern::CharPattern, s::AbstractString, from::Int)
    while true
        next = iterate(s, from)
        next === nothing && return (0, 0)
        matches(pattern, next[1]) && return (from, next[2])
        from = next[2]
    end
end

# The last match that ends before the byte `limit`.
function previous_match(pattern::AbstractString, s::AbstractString, limit::Int)
    for start in limit-ncodeunits(pattern):-1:1
        startswith(slice(s, start), pattern) && return (start, start + ncodeunits(pattern))
    end
    return (0, 0)
end

function previous_match(pattern::CharPattern, s::AbstractString, limit::Int)
    while limit > 1
        start = prevind(s, limit)
        matches(pattern, s[start]) && return (start, limit)
        limit = start
    end
    return (0, 0)
end

function place_of(match::Tuple{Int,Int}, pattern, s::AbstractString)
    match[1] == 0 && return nothing
    return pattern isa AbstractString ? (match[1]:prevind(s, match[2])) : match[1]
end

const Searchable = Union{AbstractString,Char,Function}

function findnext(pattern::Searchable, s::AbstractString, from::Integer)
    1 <= from <= ncodeunits(s) + 1 || throw_bounds(s, from)
    pattern isa AbstractString || check_start(s, Int(from))
    return place_of(next_match(pattern, s, Int(from)), pattern, s)
end

findprev(pattern::Searchable, s::AbstractString, from::Integer) =
    from < 1 ? nothing :
        place_of(previous_match(pattern, s, nextind(s, min(from, ncodeunits(s)))), pattern, s)
findfirst(pattern::Text, s::AbstractString) = findnext(pattern, s, 1)
findlast(pattern::Searchable, s::AbstractString) = findprev(pattern, s, ncodeunits(s))
findall(c::Char, s::AbstractString) = findall(==(c), s)
count(pattern::Text, s::AbstractString; overlap::Bool = false) = length(findall(string(pattern), s; overlap))

function findall(pattern::AbstractString, s::AbstractString; overlap::Bool = false)
    found = UnitRange{Int}[]
    from = 1
    while (range = findnext(pattern, s, from)) !== nothing
        push!(found, range)
        first(range) > ncodeunits(s) && break
        from = nextind(s, overlap || isempty(range) ? first(range) : last(range))
    end
    return found
end

occursin(pattern::Text, s::AbstractString) = next_match(pattern, s, 1)[1] != 0
occursin(s::AbstractString) = pattern -> occursin(pattern, s)
contains(s::AbstractString, pattern) = occursin(pattern, s)
contains(pattern) = s -> contains(s, pattern)
(in)(::AbstractString, ::AbstractString) = error("use occursin(needle, haystack) for string containment")

startswith(s::AbstractString, prefix::AbstractString) =
    ncodeunits(s) >= ncodeunits(prefix) && slice(s, 1, ncodeunits(prefix) + 1) == prefix
endswith(s::AbstractString, suffix::AbstractString) =
    ncodeunits(s) >= ncodeunits(suffix) && slice(s, ncodeunits(s) - ncodeunits(suffix) + 1) == suffix
startswith(s::AbstractString, pattern::Union{Char,CharSet}) = !isempty(s) && matches(pattern, first(s))
endswith(s::AbstractString, pattern::Union{Char,CharSet}) = !isempty(s) && matches(pattern, last(s))
startswith(prefix) = s -> startswith(s, prefix)
endswith(suffix) = s -> endswith(s, suffix)

split(s::AbstractString; limit::Integer = 0, keepempty::Bool = false) = split(s, isspace; limit, keepempty)

function split(s::AbstractString, pattern::Union{AbstractString,CharPattern}; limit::Integer = 0,
               keepempty::Bool = true)
    parts = SubString{String}[]
    start = 1
    while length(parts) + 1 != limit && start <= ncodeunits(s)
        stop, after = next_match(pattern, s, start)
        stop == after == start && (stop = after = nextind(s, start))
        (stop == 0 || stop > ncodeunits(s)) && break
        (keepempty || stop > start) && push!(parts, slice(s, start, stop))
        start = after
    end
    (keepempty || start <= ncodeunits(s)) && push!(parts, slice(s, start))
    return parts
end

rsplit(s::AbstractString; limit::Integer = 0, keepempty::Bool = false) = rsplit(s, isspace; limit, keepempty)

function rsplit(s::AbstractString, pattern::Union{AbstractString,CharPattern}; limit::Integer = 0,
                keepempty::Bool = true)
    backwards = pattern isa AbstractString ? reverse(pattern) : pattern
    return reverse!([SubString(reverse(part)) for part in split(reverse(s), backwards; limit, keepempty)])
end

eachsplit(s::AbstractString, pattern...; options...) = Filter(Returns(true), split(s, pattern...; options...))

function lstrip(s::AbstractString, pattern::CharPattern = isspace)
    start = next_match(c -> !matches(pattern, c), s, 1)[1]
    return start == 0 ? slice(s, 1, 1) : slice(s, start)
end

rstrip(s::AbstractString, pattern::CharPattern = isspace) =
    slice(s, 1, max(1, previous_match(c -> !matches(pattern, c), s, ncodeunits(s) + 1)[2]))
strip(s::AbstractString, pattern::CharPattern = isspace) = lstrip(rstrip(s, pattern), pattern)
lstrip(test::Function, s::AbstractString) = lstrip(s, test)
rstrip(test::Function, s::AbstractString) = rstrip(s, test)
strip(test::Function, s::AbstractString) = strip(s, test)

chopprefix(s::AbstractString, prefix::AbstractString) =
    slice(s, startswith(s, prefix) ? ncodeunits(prefix) + 1 : 1)
chopsuffix(s::AbstractString, suffix::AbstractString) =
    slice(s, 1, ncodeunits(s) + 1 - (endswith(s, suffix) ? ncodeunits(suffix) : 0))
chomp(s::AbstractString) = chopsuffix(s, endswith(s, "\r\n") ? "\r\n" : "\n")
chop(s::AbstractString; head::Integer = 0, tail::Integer = 1) =
    SubString(s, nextind(s, 1, head), prevind(s, lastindex(s), tail))
