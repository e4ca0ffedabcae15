# Named tuples. The runtime declares the type, whose one field is the tuple of the elements, and finds the
# element for `x.name`.

elements_of(named::NamedTuple) = Core.getfield(named, 1)

@inline function NamedTuple{names,T}(elements::Tuple) where {names,T}
    length(names) == length(elements) || throw_argument("Wrong number of arguments to named tuple constructor.")
    return Core.new(NamedTuple{names,T}, convert(T, elements))
end

@inline NamedTuple{names}(elements::Tuple) where {names} = NamedTuple{names,typeof(elements)}(elements)
NamedTuple{names}(iterable) where {names} = NamedTuple{names}(Tuple(iterable))
NamedTuple{names,T}(iterable) where {names,T} = NamedTuple{names,T}(Tuple(iterable))
NamedTuple{names}(named::NamedTuple) where {names} = NamedTuple{names}(map(name -> named[name], names))
NamedTuple{names,T}(named::NamedTuple) where {names,T} = NamedTuple{names,T}(map(name -> named[name], names))
NamedTuple(entries = ()) = values(keywords_from(entries))
convert(::Type{NamedTuple{names,T}}, named::NamedTuple{names}) where {names,T} =
    NamedTuple{names,T}(elements_of(named))

@inline values(keywords::Keywords{names,T}) where {names,T} = Core.new(NamedTuple{names,T}, keywords.values)
@inline pairs(named::NamedTuple{names,T}) where {names,T} = Core.new(Keywords{names,T}, elements_of(named))
@inline keywords_from(named::NamedTuple) = pairs(named)
@inline spread(named::NamedTuple) = elements_of(named)
@inline unpack(named::NamedTuple, ::Val) = elements_of(named)

Tuple(named::NamedTuple) = elements_of(named)
values(named::NamedTuple) = elements_of(named)
keys(::NamedTuple{names}) where {names} = names
length(named::NamedTuple) = length(elements_of(named))
isempty(named::NamedTuple) = isempty(elements_of(named))
firstindex(named::NamedTuple) = 1
lastindex(named::NamedTuple) = length(named)
eltype(::Type{NamedTuple{names,T}}) where {names,T} = eltype(T)
@inline iterate(named::NamedTuple, i::Int = 1) = iterate(elements_of(named), i)
getindex(named::NamedTuple, name::Symbol) = Core.getfield(named, name)
@inline getindex(named::NamedTuple, i::Integer) = elements_of(named)[i]
getindex(named::NamedTuple, names::Union{Tuple,AbstractVector{Symbol}}) = NamedTuple{Tuple(names)}(named)
haskey(named::NamedTuple, key::Union{Symbol,Integer}) = key isa Symbol ? key in keys(named) : 1 <= key <= length(named)
get(named::NamedTuple, key::Union{Symbol,Integer}, default) = haskey(named, key) ? named[key] : default
setindex(named::NamedTuple, value, name::Symbol) = (; named..., name => value)

@inline merge(named::NamedTuple) = named
@inline merge(named::NamedTuple, later, rest...) =
    merge(values(merge_keywords(pairs(named), keywords_from(later))), rest...)
@inline map(f, named::NamedTuple{names}) where {names} = NamedTuple{names}(map(f, elements_of(named)))
map(f, a::NamedTuple{names}, b::NamedTuple) where {names} =
    keys(b) === names ? NamedTuple{names}(map(f, elements_of(a), elements_of(b))) :
    throw_argument("Named tuple names do not match.")

==(a::NamedTuple, b::NamedTuple) = keys(a) === keys(b) && elements_of(a) == elements_of(b)
isequal(a::NamedTuple, b::NamedTuple) = keys(a) === keys(b) && isequal(elements_of(a), elements_of(b))
isless(a::NamedTuple{names}, b::NamedTuple{names}) where {names} = isless(elements_of(a), elements_of(b))
<(a::NamedTuple{names}, b::NamedTuple{names}) where {names} = elements_of(a) < elements_of(b)
hash(named::NamedTuple, seed::UInt64) = hash(elements_of(named), ~seed)

nfields(named::NamedTuple) = length(named)
getfield(named::NamedTuple, i::Int) = named[i]
isdefined(named::NamedTuple, key::Union{Symbol,Int}) = haskey(named, key)
fieldnames(::Type{<:NamedTuple{names}}) where {names} = names
fieldtype(::Type{NamedTuple{names,T}}, key::Union{Symbol,Int}) where {names,T} =
    fieldtype(T, key isa Int ? key : something(findfirst(==(key), names)))
copy_deeply(named::NamedTuple, copies) = typeof(named)(copy_deeply(elements_of(named), copies))

function show(io::IO, named::NamedTuple{names,T}) where {names,T}
    isempty(named) && return print(io, "NamedTuple()")
    if typeof(elements_of(named)) !== T && known_type(io, named) !== typeof(named)
        return print(io, typeof(named), '(', repr(elements_of(named)), ')')
    end
    known = known_type(io, named) === typeof(named)
    print(io, '(')
    for i in 1:length(named)
        print(io, i > 1 ? ", " : "", isidentifier(names[i]) ? names[i] : "var\"$(names[i])\"", " = ")
        show(IOContext(io, :typeinfo => known ? fieldtype(T, i) : Any), named[i])
    end
    print(io, length(named) == 1 ? ",)" : ")")
end
