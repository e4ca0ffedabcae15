# What lowered code calls, and programs do not.

# ---- Splatting ----

@inline spread(values::Tuple) = values
@inline spread(pair::Pair) = (pair.first, pair.second)
spread(iterable) = Tuple(iterable)

function check_field_count(values::Tuple, count::Int)
    length(values) == count || throw(ArgumentError("`new` with `...` needs one value for each of the $count fields"))
    return values
end

# ---- Destructuring. Each gives something whose fields are the first N values. ----

@inline unpack(values::Union{Tuple,Pair}, ::Val) = values
@inline unpack(iterable, count::Val) = first_values(iterable, iterate(iterable), count, 1)

@inline function checked_step(iterable, step, position::Int)
    step === nothing && throw(BoundsError(iterable, position))
    return step
end

first_values(iterable, step, ::Val{0}, position::Int) = ()
@inline first_values(iterable, step, ::Val{1}, position::Int) = (checked_step(iterable, step, position)[1],)

@inline function first_values(iterable, step, ::Val{N}, position::Int) where {N}
    value, state = checked_step(iterable, step, position)
    return (value, first_values(iterable, iterate(iterable, state), Val{N - 1}(), position + 1)...)
end

# `a, b, rest... = values`: one more field has the rest, in a container like the original.
@inline unpack_with_rest(values::Tuple, ::Val{0}) = (values,)
@inline unpack_with_rest(values::Tuple, ::Val{N}) where {N} = (values[1], unpack_with_rest(tail(values), Val{N - 1}())...)
unpack_with_rest(pair::Pair, count::Val) = unpack_with_rest(spread(pair), count)

function unpack_with_rest(text::AbstractString, count::Val{N}) where {N}
    return (unpack(text, count)..., SubString(text, nextind(text, 0, N + 1)))
end

unpack_with_rest(a::AbstractArray, count::Val{N}) where {N} =
    (unpack(a, count)..., collect(a)[N+1:length(a)])

function unpack_with_rest(iterable, ::Val{N}) where {N}
    N == 0 && return (iterable,)
    value, state = checked_step(iterable, iterate(iterable), 1)
    return (value, unpack_with_rest(Iterators.rest(iterable, state), Val{N - 1}())...)
end

# `a, middle..., z = values`
function unpack_around(iterable, before::Val, after::Val{N}) where {N}
    parts = unpack_with_rest(iterable, before)
    rest = last(parts) isa Union{Tuple,AbstractString} ? last(parts) : collect(last(parts))
    kept = length(rest) - N
    kept < 0 && throw_argument("too few values to unpack")
    middle = rest isa Tuple ? rest[1:kept] : first(rest, kept)
    return (front(parts)..., middle, unpack(Iterators.drop(rest, kept), after)...)
end

# ---- Keywords. `f(x; k = 1)` is `keyword_call(Keywords{(:k,),Tuple{Int}}((1,)), f, x)`. ----

struct Keywords{Names,Values} <: AbstractDict{Symbol,Any}
    values::Values
end

const NoKeywords = Keywords{(),Tuple{}}
const no_keywords = Core.new(NoKeywords, ())

keyword_error(keywords::Keywords, call::Tuple) = MethodError(keyword_call, (keywords, call...))

keys(::Keywords{Names}) where {Names} = Names
values(keywords::Keywords) = KeywordValues(keywords)
length(keywords::Keywords) = length(keywords.values)
valtype(keywords::Keywords) = eltype(keywords.values)
eltype(::Type{Keywords{Names,Values}}) where {Names,Values} = Pair{Symbol,eltype(Values)}

function get(keywords::Keywords, name, default)
    position = Core.keyword_position(typeof(keywords), name)
    return position == 0 ? default : keywords.values[position]
end

show(io::IO, keywords::Keywords) = print(io, "Base.Pairs(", join(map(repr, collect(keywords)), ", "), ")")

function iterate(keywords::Keywords, position::Int = 1)
    position > length(keywords) && return nothing
    return (keys(keywords)[position] => keywords.values[position], position + 1)
end

# What `values` gives, which in Julia is a named tuple.
struct KeywordValues{K}
    keywords::K
end

length(named::KeywordValues) = length(named.keywords)
keys(named::KeywordValues) = keys(named.keywords)
values(named::KeywordValues) = named.keywords.values
pairs(named::KeywordValues) = named.keywords
eltype(named::KeywordValues) = eltype(values(named))
iterate(named::KeywordValues, state...) = iterate(values(named), state...)
getindex(named::KeywordValues, key) = key isa Symbol ? named.keywords[key] : values(named)[key]
keywords_from(named::KeywordValues) = named.keywords

function show(io::IO, named::KeywordValues)
    length(named) == 0 && return print(io, "NamedTuple()")
    entries = join(("$name = $(repr(value))" for (name, value) in named.keywords), ", ")
    print(io, '(', entries, length(named) == 1 ? ",)" : ")")
end

# The values for the first N of the names, from `first` or else from `second`. The recursion keeps their types known.
@inline values_named(first::Keywords, second::Keywords, ::Val, ::Val{0}) = ()

@inline function values_named(first::Keywords, second::Keywords, names::Val{Names}, ::Val{N}) where {Names,N}
    position = Core.keyword_position(typeof(first), Names[N])
    value = position === 0 ? second.values[Core.keyword_position(typeof(second), Names[N])] : first.values[position]
    return (values_named(first, second, names, Val{N - 1}())..., value)
end

@inline function select_keywords(first::Keywords, second::Keywords, names::Val{Names}) where {Names}
    values = values_named(first, second, names, Val{length(Names)}())
    return Core.new(Keywords{Names,typeof(values)}, values)
end

@inline keywords_from(keywords::Keywords) = keywords

function keywords_from(pairs)
    keywords = no_keywords
    for (name, value) in pairs
        keywords = merge_keywords(keywords, Keywords{(name::Symbol,),typeof((value,))}((value,)))
    end
    return keywords
end

# A later value replaces an earlier one, in the earlier one's place.
@inline function merge_keywords(earlier::Keywords{Names}, later::Keywords) where {Names}
    return select_keywords(later, earlier, Val{Core.joined_keywords(typeof(later), Names)}())
end

# ---- `ntuple` with a literal length ----

@inline literal_ntuple(called, f, count::Val{N}) where {N} =
    called === ntuple ? ntuple(f, count) : called(f, N)

# ---- The first argument of `ccall`, when it is not a literal ----

@inline c_function(pointer::Ptr) = pointer
c_function(name::Union{Symbol,String}) = Core.c_symbol(name, nothing)
c_function(place::Tuple{Any,Any}) = Core.c_symbol(place[1], place[2])
