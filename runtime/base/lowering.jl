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

function unpack_with_rest(iterable, count::Val{N}) where {N}
    values = collect(iterable)
    return (unpack(values, count)..., values[N+1:length(values)])
end

# ---- Keywords. `f(x; k = 1)` is `keyword_call(Keywords{(:k,),Tuple{Int}}((1,)), f, x)`. ----

struct Keywords{Names,Values} <: AbstractDict{Symbol,Any}
    values::Values
end

const NoKeywords = Keywords{(),Tuple{}}
const no_keywords = Core.new(NoKeywords, ())

keywords_of(names::Tuple, values::Tuple) = Keywords{names,typeof(values)}(values)
keyword_error(keywords::Keywords, call::Tuple) = MethodError(keyword_call, (keywords, call...))

keys(::Keywords{Names}) where {Names} = Names
values(keywords::Keywords) = keywords.values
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

select_keywords(keywords::Keywords, ::Type{Val{()}}) = no_keywords

function select_keywords(keywords::Keywords, ::Type{Val{Names}}) where {Names}
    return keywords_of(Names, map(name -> keywords[name], Names))
end

@inline keywords_from(keywords::Keywords) = keywords

function keywords_from(pairs)
    keywords = no_keywords
    for (name, value) in pairs
        keywords = merge_keywords(keywords, keywords_of((name::Symbol,), (value,)))
    end
    return keywords
end

# A later value replaces an earlier one, in the earlier one's place.
@inline function merge_keywords(earlier::Keywords{Names}, later::Keywords) where {Names}
    later isa NoKeywords && return earlier
    earlier isa NoKeywords && return later
    names = (Names..., Core.other_keywords(typeof(later), Names)...)
    return keywords_of(names, map(name -> get(later, name, get(earlier, name, nothing)), names))
end

# ---- The first argument of `ccall`, when it is not a literal ----

@inline c_function(pointer::Ptr) = pointer
c_function(name::Union{Symbol,String}) = Core.c_symbol(name, nothing)
c_function(place::Tuple{Any,Any}) = Core.c_symbol(place[1], place[2])
