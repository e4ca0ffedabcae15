# Lazy iterators, and what can be asked of anything that iterates.
export enumerate, zip, foreach, only

abstract type IteratorSize end
struct SizeUnknown <: IteratorSize end
struct HasLength <: IteratorSize end
struct HasShape{N} <: IteratorSize end
struct IsInfinite <: IteratorSize end
IteratorSize(::Type) = HasLength()
IteratorSize(iterable) = IteratorSize(typeof(iterable))

abstract type IteratorEltype end
struct HasEltype <: IteratorEltype end
struct EltypeUnknown <: IteratorEltype end
IteratorEltype(::Type) = HasEltype()
IteratorEltype(iterable) = IteratorEltype(typeof(iterable))

eltype(::Type) = Any
eltype(x) = eltype(typeof(x))
knows_eltype(iterable) = IteratorEltype(iterable) isa HasEltype

# The type of the elements, as far as it can be told without iterating.
inferred_eltype(iterable) = eltype(iterable)

# The size of the array that holds the elements, or `nothing` if only iterating can tell.
function shape(iterable)
    kind = IteratorSize(iterable)
    return kind isa HasShape ? size(iterable) : kind isa HasLength ? (length(iterable),) : nothing
end

shape(a::AbstractArray) = size(a)
shape(::Union{Number,Char}) = ()

isempty(iterable) = iterate(iterable) === nothing
values(iterable) = iterable
eachindex(collection) = keys(collection)
last(collection) = collection[lastindex(collection)]

function first(iterable)
    next = iterate(iterable)
    next === nothing && throw_argument("collection must be non-empty")
    return next[1]
end

element_number(n::Integer) = n >= 0 ? Int(n) : throw_argument("Number of elements must be non-negative")
first(iterable, n::Integer) = collect(Take(iterable, element_number(n)))
first(a::AbstractVector, n::Integer) = a[1:min(element_number(n), length(a))]
last(a::AbstractVector, n::Integer) = a[max(length(a) - element_number(n), 0)+1:length(a)]
last(iterable, n::Integer) = last(collect(iterable), n)

function only(iterable)
    next = iterate(iterable)
    next === nothing && throw_argument("Collection is empty, must contain exactly 1 element")
    iterate(iterable, next[2]) === nothing ||
        throw_argument("Collection has multiple elements, must contain exactly 1 element")
    return next[1]
end

function foreach(f, iterable)
    for x in iterable
        f(x)
    end
end

foreach(f, a, b, rest...) = foreach(splat(f), zip(a, b, rest...))

# An iterator over the one in its field `source`, of type I, whose element type is known if that one's is.
abstract type Adapter{I} end
IteratorEltype(::Type{<:Adapter{I}}) where {I} = IteratorEltype(I)
eltype(::Type{<:Adapter{I}}) where {I} = eltype(I)
IteratorSize(::Type{<:Adapter}) = SizeUnknown()
inferred_eltype(adapter::Adapter) = inferred_eltype(adapter.source)

struct Generator{I,F}
    f::F
    iter::I
end

Generator(::Type{T}, iterable::I) where {T,I} = Generator{I,Type{T}}(T, iterable)
IteratorEltype(::Type{<:Generator}) = EltypeUnknown()
inferred_eltype(g::Generator{I,F}) where {I,F} = Core.return_type(F, inferred_eltype(g.iter))
shape(g::Generator) = shape(g.iter)
length(g::Generator) = length(g.iter)
size(g::Generator) = size(g.iter)
keys(g::Generator) = keys(g.iter)
isempty(g::Generator) = isempty(g.iter)
last(g::Generator) = g.f(last(g.iter))

@inline function iterate(g::Generator)
    next = iterate(g.iter)
    return next === nothing ? nothing : (g.f(next[1]), next[2])
end

@inline function iterate(g::Generator, state)
    next = iterate(g.iter, state)
    return next === nothing ? nothing : (g.f(next[1]), next[2])
end

struct Filter{F,I} <: Adapter{I}
    keep::F
    source::I
end

@inline function next_kept(filter::Filter, next)
    while next !== nothing
        filter.keep(next[1]) && return next
        next = iterate(filter.source, next[2])
    end
    return nothing
end

@inline iterate(filter::Filter) = next_kept(filter, iterate(filter.source))
@inline iterate(filter::Filter, state) = next_kept(filter, iterate(filter.source, state))

struct Flatten{I}
    source::I
end

IteratorEltype(::Type{Flatten{I}}) where {I} =
    IteratorEltype(I) isa HasEltype && isconcretetype(eltype(I)) ? IteratorEltype(eltype(I)) : EltypeUnknown()
IteratorSize(::Type{<:Flatten}) = SizeUnknown()
eltype(::Type{Flatten{I}}) where {I} = eltype(eltype(I))
inferred_eltype(flat::Flatten) = Core.return_type(typeof(first), inferred_eltype(flat.source))

@inline function enter_next(flat::Flatten, outer)
    while outer !== nothing
        inner = iterate(outer[1])
        inner === nothing || return (inner[1], (outer[1], inner[2], outer[2]))
        outer = iterate(flat.source, outer[2])
    end
    return nothing
end

iterate(flat::Flatten) = enter_next(flat, iterate(flat.source))

@inline function iterate(flat::Flatten, state::Tuple)
    inner = iterate(state[1], state[2])
    inner === nothing && return enter_next(flat, iterate(flat.source, state[3]))
    return (inner[1], (state[1], inner[2], state[3]))
end

struct Enumerate{I} <: Adapter{I}
    source::I
end

enumerate(iterable) = Enumerate(iterable)
eltype(::Type{Enumerate{I}}) where {I} = Tuple{Int,eltype(I)}
inferred_eltype(e::Enumerate) = Tuple{Int,inferred_eltype(e.source)}
shape(e::Enumerate) = shape(e.source)
length(e::Enumerate) = length(e.source)
@inline numbered(count::Int, next) = next === nothing ? nothing : ((count, next[1]), (count + 1, next[2]))
@inline iterate(e::Enumerate) = numbered(1, iterate(e.source))
@inline iterate(e::Enumerate, state::Tuple) = numbered(state[1], iterate(e.source, state[2]))

# An iterator of tuples, with an element from each iterator in the tuple `sources`, of type I.
abstract type Combination{I} end
IteratorEltype(::Type{<:Combination{I}}) where {I} =
    all(T -> IteratorEltype(T) isa HasEltype, fieldtypes(I)) ? HasEltype() : EltypeUnknown()
eltype(::Type{<:Combination{I}}) where {I} = Tuple{map(eltype, fieldtypes(I))...}
knows_eltype(c::Combination) = fold_tuple((known, source) -> known & knows_eltype(source), true, c.sources)
eltype(c::Combination) = tuple_eltype(eltype, c.sources)
inferred_eltype(c::Combination) = tuple_eltype(inferred_eltype, c.sources)
tuple_eltype(of, sources::Tuple{Any,Any}) = Tuple{of(sources[1]),of(sources[2])}
tuple_eltype(of, sources::Tuple) = Tuple{map(of, sources)...}

struct Zip{I} <: Combination{I}
    sources::I
end

zip(sources...) = Zip(sources)
length(z::Zip) =
    minimum(length(source) for source in z.sources if !(IteratorSize(typeof(source)) isa IsInfinite))
last(z::Zip) = last(collect(z))
shape(z::Zip) = fold_tuple(shared_shape, shape(z.sources[1]), map(shape, tail(z.sources)))

function shared_shape(a, b)
    (a === nothing || b === nothing) && return nothing
    length(a) == length(b) > 1 || return (min(prod(a), prod(b)),)
    return a == b ? a : throw(DimensionMismatch("a has size $a, b has size $b"))
end

# The elements and the states of all the sources, or `nothing` once one of them ends. `states` is empty at
# first.
@inline function advance_all(sources::Tuple, states::Tuple)
    sources === () && return ((), ())
    head = states === () ? iterate(sources[1]) : iterate(sources[1], states[1])
    head === nothing && return nothing
    rest = advance_all(tail(sources), states === () ? () : tail(states))
    rest === nothing && return nothing
    return ((head[1], rest[1]...), (head[2], rest[2]...))
end

@inline iterate(z::Zip, states::Tuple = ()) = advance_all(z.sources, states)

struct Product{I} <: Combination{I}
    sources::I
end

product(sources...) = Product(sources)
shape(p::Product) = fold_tuple(longer_shape, (), p.sources)
size(p::Product) = shape(p)
length(p::Product) = prod(map(length, p.sources))

function longer_shape(dims, source)
    own = shape(source)
    return dims === nothing || own === nothing ? nothing : (dims..., own...)
end

# The first source moves fastest, as the first index of an array does.
@inline function next_combination(sources::Tuple, elements::Tuple, states::Tuple)
    sources === () && return nothing
    head = iterate(sources[1], states[1])
    head === nothing || return ((head[1], tail(elements)...), (head[2], tail(states)...))
    rest = next_combination(tail(sources), tail(elements), tail(states))
    rest === nothing && return nothing
    again = iterate(sources[1])
    again === nothing && return nothing
    return ((again[1], rest[1]...), (again[2], rest[2]...))
end

@inline as_state(next) = next === nothing ? nothing : (next[1], next)
@inline iterate(p::Product) = as_state(advance_all(p.sources, ()))
@inline iterate(p::Product, state::Tuple) = as_state(next_combination(p.sources, state[1], state[2]))

struct Take{I} <: Adapter{I}
    source::I
    count::Int
end

shape(t::Take) = (dims = shape(t.source); dims === nothing ? nothing : (min(t.count, prod(dims)),))
length(t::Take) = IteratorSize(typeof(t.source)) isa IsInfinite ? t.count : min(t.count, length(t.source))
@inline counted_down(left::Int, next) = next === nothing ? nothing : (next[1], (left - 1, next[2]))
iterate(t::Take) = t.count <= 0 ? nothing : counted_down(t.count, iterate(t.source))
iterate(t::Take, state::Tuple) = state[1] <= 0 ? nothing : counted_down(state[1], iterate(t.source, state[2]))

# The indices of an array, tuple or string, each with its element.
struct Pairs{K,V,I,A} <: AbstractDict{K,V}
    data::A
    indices::I
end

function pairs(collection::Union{AbstractArray,Tuple,AbstractString})
    indices = keys(collection)
    return Pairs{eltype(indices),eltype(collection),typeof(indices),typeof(collection)}(collection, indices)
end

pairs(collection) = Generator(splat(Pair), zip(keys(collection), values(collection)))
length(p::Pairs) = length(p.indices)
shape(p::Pairs) = shape(p.data)
keys(p::Pairs) = p.indices
values(p::Pairs) = p.data
get(p::Pairs, key, default) = key in p.indices ? p.data[key] : default

@inline function iterate(p::Pairs{K,V}, state...) where {K,V}
    next = iterate(p.indices, state...)
    return next === nothing ? nothing : (Pair{K,V}(next[1], p.data[next[1]]), next[2])
end
