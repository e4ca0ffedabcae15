# Keyword arguments. `f(x; k = 1)` is `keyword_call(Keywords{(:k,),Tuple{Int}}((1,)), f, x)`.

struct Keywords{Names,Values} <: AbstractDict{Symbol,Any}
    values::Values
end

const NoKeywords = Keywords{(),Tuple{}}
const no_keywords = Core.new(NoKeywords, ())

keyword_error(keywords::Keywords, call::Tuple) = MethodError(keyword_call, (keywords, call...))

keys(::Keywords{Names}) where {Names} = Names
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

# The values for the first N of the names, from `first` or else from `second`. The recursion keeps their types
# known.
@inline values_named(first::Keywords, second::Keywords, ::Val, ::Val{0}) = ()

@inline function values_named(first::Keywords, second::Keywords, names::Val{Names}, ::Val{N}) where {Names,N}
    position = Core.keyword_position(typeof(first), Names[N])
    value = position === 0 ? second.values[Core.keyword_position(typeof(second), Names[N])] :
            first.values[position]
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
