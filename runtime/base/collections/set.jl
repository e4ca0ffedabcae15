# Set, and the operations of sets on any collections.
export Set, union, union!, ∪, intersect, intersect!, ∩, setdiff, setdiff!, symdiff, issubset, ⊆, ⊇, ⊈, ⊉, ⊊,
       ⊋, symdiff!, issetequal, isdisjoint, unique, unique!, allunique, in!

struct Set{T} <: AbstractSet{T}
    dict::Dict{T,Nothing}
    Set{T}() where {T} = new{T}(Dict{T,Nothing}())
    Set{T}(other::Set{T}) where {T} = new{T}(copy(other.dict))
end

Set{T}(iterable) where {T} = union!(Set{T}(), iterable)
Set() = Set{Any}()
Set(iterable) = knows_eltype(iterable) ? Set{eltype(iterable)}(iterable) : Set(collect(iterable))
convert(::Type{T}, s::AbstractSet) where {T<:Set} = s isa T ? s : T(s)::T

eltype(S::Type{<:AbstractSet{T}}) where {T} = S isa DataType ? T : partial_eltype(S)
length(s::Set) = length(s.dict)
isempty(s::AbstractSet) = length(s) == 0
(in)(x, s::Set) = haskey(s.dict, x)
push!(s::Set, x) = (s.dict[x] = nothing; s)
delete!(s::Set, x) = (delete!(s.dict, x); s)
pop!(s::Set) = isempty(s) ? throw_argument("set must be non-empty") : pop!(s.dict).first
pop!(s::Set, x) = (held = pop!(s, x, absent); held isa Absent ? throw_key(x) : held)
pop!(s::Set, x, default) = (held = getkey(s.dict, x, default); delete!(s, x); held)
empty!(s::Set) = (empty!(s.dict); s)
empty(s::AbstractSet{T}, ::Type{S} = T) where {T,S} = Set{S}()
copy(s::AbstractSet{T}) where {T} = Set{T}(s)
sizehint!(s::Set, count::Integer) = (sizehint!(s.dict, count); s)
@inline iterate(s::Set, state...) = iterate(keys(s.dict), state...)

# Adds the element, and says whether it was there already.
function in!(x, s::Set)
    count = length(s)
    get!(s.dict, x, nothing)
    return length(s) == count
end

filter(keep, s::AbstractSet) = union!(empty(s), Filter(keep, s))
filter!(keep, s::Set) = (filter!(entry -> keep(entry.first), s.dict); s)

# A collection in which `in` is quick.
searchable(iterable) = iterable isa Union{AbstractSet,AbstractRange} ? iterable : Set(iterable)
as_collection(iterable) = iterable isa Union{AbstractSet,AbstractArray} ? iterable : collect(iterable)

# The results are sets if the first argument is one, and otherwise vectors in the order of first appearance.
empty_result(first, all::Tuple) = (T = promoted_type(eltype, all); first isa AbstractSet ? Set{T}() : T[])

union!(s::AbstractSet, iterable) = fold_iterator(identity, push!, s, iterable)
union!(a::AbstractVector, iterable) = unique!(append!(a, iterable))
intersect!(s::Union{AbstractSet,AbstractVector}, iterable) = distinct!(filter!(in(searchable(iterable)), s))
setdiff!(s::AbstractSet, iterable) = fold_iterator(identity, delete!, s, iterable)
setdiff!(a::AbstractVector, iterable) = unique!(filter!(∉(searchable(iterable)), a))
distinct!(collection) = collection isa AbstractSet ? collection : unique!(collection)

union!(s, a, b, rest...) = fold_tuple(union!, s, (a, b, rest...))
intersect!(s, a, b, rest...) = fold_tuple(intersect!, s, (a, b, rest...))
setdiff!(s, a, b, rest...) = fold_tuple(setdiff!, s, (a, b, rest...))

function union(first, rest...)
    all = map(as_collection, (first, rest...))
    return fold_tuple(union!, empty_result(first, all), all)
end

function intersect(first, rest...)
    all = map(as_collection, (first, rest...))
    return fold_tuple(intersect!, union!(empty_result(first, all), all[1]), tail(all))
end

function setdiff(first, rest...)
    first isa AbstractSet && return fold_tuple(setdiff!, union(first), rest)
    all = map(as_collection, (first, rest...))
    return fold_tuple(setdiff!, union!(empty_result(first, all), all[1]), tail(all))
end

symdiff(a, b) = union(setdiff(a, b), setdiff(b, a))
symdiff!(s::AbstractSet, other) = foldl((s, x) -> x in s ? delete!(s, x) : push!(s, x), Set(other); init = s)
issubset(a, b) = all(in(searchable(b)), a)
issetequal(a, b) = issubset(a, b) && issubset(b, a)
isdisjoint(a, b) = !any(in(searchable(b)), a)

const ∪ = union
const ∩ = intersect
const ⊆ = issubset
⊇(a, b) = issubset(b, a)
⊈(a, b) = !issubset(a, b)
⊊(a, b) = issubset(a, b) && !issubset(b, a)
⊉(a, b) = ⊈(b, a)
⊋(a, b) = ⊊(b, a)
==(a::AbstractSet, b::AbstractSet) = length(a) == length(b) && issubset(a, b)
<=(a::AbstractSet, b::AbstractSet) = issubset(a, b)
<(a::AbstractSet, b::AbstractSet) = ⊊(a, b)

# A test that passes for the first element with each key.
function is_new(key, collection)
    seen = Set{without_unions(inferred_eltype(Generator(key, collection)))}()
    return x -> !in!(key(x), seen)
end

unique(iterable) = unique(identity, iterable)
unique(r::AbstractRange) = r
unique(key, iterable) = (elements = as_collection(iterable); collect(Filter(is_new(key, elements), elements)))
unique!(a::AbstractVector) = unique!(identity, a)
unique!(key, a::AbstractVector) = filter!(is_new(key, a), a)
allunique(iterable) = allunique(identity, iterable)
allunique(key, iterable) = all(is_new(key, iterable), iterable)
