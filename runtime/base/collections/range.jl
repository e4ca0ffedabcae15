# Ranges of integers and characters.
export UnitRange, StepRange, step, size

# In each, `stop` is the last element, or one step before `start` if there is none.
struct UnitRange{T} <: AbstractUnitRange{T}
    start::T
    stop::T
    UnitRange{T}(start, stop) where {T} = new{T}(start, stop >= start ? stop : start - one(T))
end

struct StepRange{T,S} <: OrdinalRange{T,S}
    start::T
    step::S
    stop::T
    StepRange{T,S}(start, step, stop) where {T,S} = new{T,S}(start, step, last_step(start, step, stop))
end

struct OneTo{T} <: AbstractUnitRange{T}
    stop::T
end

ordinal(x::Integer) = x % Int
ordinal(c::Char) = Int(c)
distance(from, to) = (ordinal(to) - ordinal(from)) % UInt64
advance(x::T, count::Int) where {T<:Integer} = (x % Int + count) % T
advance(c::Char, count::Int) = c + count

@inline function last_step(start, step::Integer, stop)
    step == 0 && throw_argument("step cannot be zero")
    if step > 0
        return stop < start ? advance(start, -1) : advance(stop, -(rem(distance(start, stop), step) % Int))
    end
    return stop > start ? advance(start, 1) : advance(stop, rem(distance(stop, start), step) % Int)
end

UnitRange(start::T, stop::T) where {T<:Integer} = UnitRange{T}(start, stop)
StepRange(start::T, step::S, stop::T) where {T,S} = StepRange{T,S}(start, step, stop)

@inline (:)(start::Int, stop::Int) =
    Core.new(UnitRange{Int}, start, Core.select(Core.less(stop, start), Core.subtract(start, 1), stop))
(:)(start::Integer, stop::Integer) = UnitRange(promote(start, stop)...)
(:)(start::Char, stop::Char) = StepRange(start, 1, stop)
(:)(start::Char, step::Integer, stop::Char) = StepRange(start, step, stop)

@inline function (:)(start::A, step::S, stop::B) where {A<:Integer,S<:Integer,B<:Integer}
    T = promote_type(A, B)
    return StepRange{T,S}(convert(T, start), step, convert(T, stop))
end

first(r::Union{UnitRange,StepRange}) = Core.getfield(r, :start)
first(r::OneTo{T}) where {T} = one(T)
last(r::OrdinalRange) = Core.getfield(r, :stop)
step(r::AbstractUnitRange{T}) where {T} = one(T)
step(r::StepRange) = r.step
isempty(r::AbstractUnitRange) = first(r) > last(r)
isempty(r::StepRange) = (r.start != r.stop) & ((r.step > 0) != (r.stop > r.start))
length(r::AbstractUnitRange) = last(r) % Int - first(r) % Int + 1
length(r::StepRange) = isempty(r) ? 0 : div(ordinal(r.stop) - ordinal(r.start), Int(r.step)) + 1
size(r::AbstractRange) = (length(r),)
copy(r::AbstractRange) = r

@inline iterate(r::UnitRange{Int}) = Core.less(r.stop, r.start) ? nothing : (r.start, r.start)

@inline function iterate(r::UnitRange{Int}, i::Int)
    Core.equal(i, r.stop) && return nothing
    next = Core.add(i, 1)
    return (next, next)
end

@inline iterate(r::OrdinalRange) = isempty(r) ? nothing : (first(r), first(r))

@inline function iterate(r::OrdinalRange, i)
    i == last(r) && return nothing
    next = advance(i, step(r) % Int)
    return (next, next)
end

@inline function getindex(r::OrdinalRange, i::Int)
    Core.checks_bounds() && !(1 <= i <= length(r)) && throw_bounds(r, i)
    return advance(first(r), (i - 1) * (step(r) % Int))
end

function getindex(r::OrdinalRange, indices::OrdinalRange{Int})
    checkbounds(r, indices)
    start = advance(first(r), (first(indices) - 1) * Int(step(r)))
    stride = step(r) * step(indices)
    stop = advance(start, (length(indices) - 1) * Int(stride))
    return r isa AbstractUnitRange && indices isa AbstractUnitRange ? (start:stop) : (start:stride:stop)
end

(in)(x::Integer, r::AbstractUnitRange) = (first(r) <= x) & (x <= last(r))
(in)(x::BitFloat, r::OrdinalRange{<:Integer}) = isinteger(x) && fits_integer(Int, Float64(x)) && Int(x) in r
(in)(x::Integer, r::StepRange{<:Integer}) = is_step_of(x, r)
(in)(c::Char, r::StepRange{Char}) = is_step_of(c, r)

function is_step_of(x, r::StepRange)
    within = r.step > 0 ? r.start <= x <= r.stop : r.stop <= x <= r.start
    return within && (r.step == 1 || rem(ordinal(x) - ordinal(r.start), r.step) == 0)
end

reverse(r::OrdinalRange) = last(r):-Int(step(r)):first(r)
-(r::OrdinalRange{<:Integer}) = -first(r):-step(r):-last(r)
intersect(a::AbstractUnitRange, b::AbstractUnitRange) = max(first(a), first(b)):min(last(a), last(b))
mod(i::Integer, r::AbstractUnitRange) = mod(i - first(r), length(r)) + first(r)
clamp(x::Integer, r::AbstractUnitRange) = clamp(x, first(r), last(r))
UnitRange(r::AbstractUnitRange) = first(r):last(r)
convert(::Type{UnitRange{T}}, r::AbstractUnitRange) where {T} = UnitRange{T}(first(r), last(r))
convert(::Type{StepRange{T,S}}, r::OrdinalRange) where {T,S} =
    StepRange{T,S}(convert(T, first(r)), convert(S, step(r)), convert(T, last(r)))

function promote_rule(A::Type{<:OrdinalRange{T,S}},
                      B::Type{<:OrdinalRange{U,R}}) where {T<:Integer,S,U<:Integer,R}
    A <: AbstractUnitRange && B <: AbstractUnitRange && return UnitRange{promote_type(T, U)}
    return StepRange{promote_type(T, U),promote_type(S, R)}
end

function sum(r::OrdinalRange{<:Union{BitSigned,UInt8,UInt16,UInt32}})
    n = length(r)
    return n * first(r) + step(r) * (iseven(n) ? (n >> 1) * (n - 1) : n * (n >> 1))
end
