# The lazy iterators that a program names as `Iterators.name`.
import Base: iterate, length, eltype, IteratorSize
using Base: Adapter, Generator, IsInfinite, SizeUnknown

const product = Base.product
const enumerate = Base.enumerate
const zip = Base.zip

flatten(iterables) = Base.Flatten(iterables)
take(iterable, count::Integer) = Base.Take(iterable, Base.element_number(count))

# These three have the names of functions of Base, which this module therefore does not use.
function filter end
function map end
function reverse end
filter(keep, iterable) = Base.Filter(keep, iterable)
map(f, iterable) = Generator(f, iterable)
map(f, iterables...) = Generator(splat(f), zip(iterables...))
reverse(a::AbstractVector) = view(a, length(a):-1:1)
reverse(iterable) = Base.reverse!(vec(collect(iterable)))
flatmap(f, iterable) = flatten(map(f, iterable))

struct Count{T,S}
    start::T
    step::S
end

countfrom(start = 1, step = 1) = start isa Number ? Count(promote(start, step)...) : Count(start, step)
IteratorSize(::Type{<:Count}) = IsInfinite()
eltype(::Type{Count{T,S}}) where {T,S} = T
iterate(count::Count, value = count.start) = (value, value + count.step)

struct Cycle{I} <: Adapter{I}
    source::I
end

cycle(iterable) = Cycle(iterable)
repeated(value) = Cycle((value,))
repeated(value, count::Integer) = take(repeated(value), count)
IteratorSize(::Type{<:Cycle}) = IsInfinite()
iterate(cycle::Cycle) = iterate(cycle.source)
iterate(cycle::Cycle, state) =
    (next = iterate(cycle.source, state); next === nothing ? iterate(cycle.source) : next)

# Leaves out elements for as long as `skips(position, element)`.
struct Drop{I,F} <: Adapter{I}
    source::I
    skips::F
end

drop(iterable, count::Integer) = Drop(iterable, (position, _) -> position <= count)
dropwhile(skips, iterable) = Drop(iterable, (_, element) -> skips(element))
length(drop::Drop) = count(Returns(true), drop)
iterate(drop::Drop, state) = iterate(drop.source, state)

function iterate(drop::Drop)
    next = iterate(drop.source)
    position = 1
    while next !== nothing && drop.skips(position, next[1])
        next = iterate(drop.source, next[2])
        position += 1
    end
    return next
end

struct TakeWhile{I,F} <: Adapter{I}
    source::I
    keep::F
end

takewhile(keep, iterable) = TakeWhile(iterable, keep)

function iterate(taken::TakeWhile, state...)
    next = iterate(taken.source, state...)
    return next !== nothing && taken.keep(next[1]) ? next : nothing
end

struct Rest{I,S} <: Adapter{I}
    source::I
    state::S
end

rest(iterable, state) = Rest(iterable, state)
rest(iterable::Rest, state) = Rest(iterable.source, state)
iterate(remaining::Rest, state = remaining.state) = iterate(remaining.source, state)
peel(iterable) = (next = iterate(iterable); next === nothing ? nothing : (next[1], rest(iterable, next[2])))

# The parts of a source that can only be iterated. The state is the source's, in a tuple that is empty at
# first, or `nothing` once the source has ended.
struct Partition{I}
    source::I
    count::Int
end

IteratorSize(::Type{<:Partition}) = SizeUnknown()
eltype(::Type{Partition{I}}) where {I} = Vector{eltype(I)}
length(parts::Partition) = cld(length(parts.source), parts.count)

function iterate(parts::Partition, state = ())
    part = eltype(parts.source)[]
    while state !== nothing && length(part) < parts.count
        next = iterate(parts.source, state...)
        next === nothing || push!(part, next[1])
        state = next === nothing ? nothing : (next[2],)
    end
    return isempty(part) ? nothing : (part, state)
end

function partition(iterable, count::Integer)
    count >= 1 || throw(ArgumentError("cannot create partitions of length $count"))
    iterable isa AbstractString &&
        return (SubString(String(part)) for part in Partition(iterable, Int(count)))
    iterable isa AbstractArray || return Partition(iterable, Int(count))
    elements = vec(iterable)
    parts = (start:min(start + count - 1, length(elements)) for start in 1:count:length(elements))
    return (iterable isa DenseArray ? view(elements, part) : elements[part] for part in parts)
end
