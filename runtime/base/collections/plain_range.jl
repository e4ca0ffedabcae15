# Ranges whose elements need no extra precision: multiples of integer ranges, whose step may be zero, and
# ranges of Float32, which are worked out in Float64. Also the arithmetic on ranges of every kind.

const PlainRange = StepRangeLen{T,R,R,Int} where {T,R<:BitNumber}

plain_range(::Type{T}, origin::R, stride::R, count::Int) where {T,R} =
    StepRangeLen{T,R,R,Int}(origin, stride, one(T), zero(T), count, true, 0)

@inline position_of(r::PlainRange{T,R}, i::Int) where {T,R} = r.origin + (R <: Integer ? (i - 1) % R : R(i - 1)) * r.stride
first(r::PlainRange{T}) where {T} = T(r.origin)
last(r::PlainRange{T}) where {T} = T(position_of(r, r.len))
step(r::PlainRange{T}) where {T} = T(r.stride)
sum(r::PlainRange{T}) where {T} = fold_array(identity, add_sum, r)

@inline function getindex(r::PlainRange{T}, i::Int) where {T}
    Core.checks_bounds() && !(1 <= i <= r.len) && throw_bounds(r, i)
    return T(position_of(r, i))
end

function getindex(r::PlainRange{T}, indices::OrdinalRange{Int}) where {T}
    checkbounds(r, indices)
    return plain_range(T, position_of(r, first(indices)), oftype(r.stride, r.stride * step(indices)), length(indices))
end

# The fraction that a Float32 stands for, if there is a small one.
function as_meant(x::Real)
    bottom = x isa Float32 ? small_denominator(x) : 0
    return bottom == 0 ? Float64(x) : round(Float64(x) * bottom) / bottom
end

narrowed(r::FloatRange) = plain_range(Float32, first(r), step(r), length(r))

# ---- Arithmetic ----

# As in Julia, a range and a number have the number's type of float, unless the range has its own.
float_range_like(r::AbstractRange, x::Real, start::Real, stride::Real) =
    promote_type(eltype(r), typeof(x)) === Float32 ? narrowed(range_of_length(as_meant(start), as_meant(stride), length(r))) :
    range_of_length(Float64(start), Float64(stride), length(r))

shifted(r::AbstractUnitRange{<:Integer}, x::Integer) = first(r)+x:last(r)+x
shifted(r::OrdinalRange{<:Integer}, x::Integer) = first(r)+x:step(r):last(r)+x
shifted(r::OrdinalRange{<:Integer}, x::Real) = float_range_like(r, x, first(r) + x, step(r))
shifted(r::FloatRange, x::Real) =
    scaled(plus(r.origin, times(twice(Float64(x)), r.scale)), r.stride, r, r.pivot)
shifted(r::PlainRange, x::Real) = plain_range(typeof(first(r) + x), promote(r.origin + x, r.stride)..., r.len)

-(r::FloatRange) =
    r.pivot > 0 ? -1 * r : float_range(negated(r.origin), negated(r.stride), r.scale, r.len, 0.0 - r.stop)
-(r::PlainRange{T}) where {T} = plain_range(T, -r.origin, -r.stride, r.len)

*(r::AbstractRange{<:Real}, x::Real) = x * r
*(x::Real, r::FloatRange) = scaled(times(r.origin, Float64(x)), times(r.stride, Float64(x)), r)
*(x::Real, r::PlainRange) = plain_range(typeof(x * first(r)), x * r.origin, x * r.stride, r.len)
*(x::Real, r::OrdinalRange{<:Integer}) =
    x isa Integer ? plain_range(typeof(x * first(r)), promote(x * first(r), x * step(r))..., length(r)) :
    float_range_like(r, x, x * first(r), x * step(r))

/(r::FloatRange, x::Real) = scaled(over(r.origin, Float64(x)), over(r.stride, Float64(x)), r)
/(r::PlainRange, x::Real) = plain_range(typeof(first(r) / x), r.origin / x, r.stride / x, r.len)
/(r::OrdinalRange{<:Integer}, x::Real) = float_range_like(r, x, first(r) / x, step(r) / x)

function combined(operator, a::AbstractRange, b::AbstractRange)
    check_same_size(a, b)
    if a isa FloatRange && b isa FloatRange
        other = operator === (+) ? b : -b
        return float_range(plus(over(a.origin, a.scale), over(other.origin, other.scale)),
                           plus(over(a.stride, a.scale), over(other.stride, other.scale)), 1.0, a.len)
    end
    start, stride = operator(first(a), first(b)), operator(step(a), step(b))
    return start isa Integer ? plain_range(typeof(start), promote(start, stride)..., length(a)) :
           float_range_like(a, start, start, stride)
end

+(a::AbstractRange{<:Real}, b::AbstractRange{<:Real}) = combined(+, a, b)
-(a::AbstractRange{<:Real}, b::AbstractRange{<:Real}) = combined(-, a, b)
