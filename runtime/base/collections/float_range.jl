# Ranges of floats. Each element is rounded once, from the fractions that the ends and the step stand for
# where there are small ones, so that 0.1:0.1:0.3 has three elements and ends at 0.3.
export StepRangeLen, range

# Element i is (origin + (i - 1) * stride) / scale.
struct StepRangeLen{T,R,S,L} <: AbstractRange{T}
    origin::R
    stride::S
    scale::T
    stop::T
    len::L
    is_simple::Bool # single floats are enough to find each element
    pivot::Int      # see `scaled`; otherwise zero
end

const FloatRange = StepRangeLen{Float64,Twice,Twice,Int}

@inline position_of(origin::Twice, stride::Twice, i::Int) = plus(origin, times(stride, Float64(i - 1)))

function float_range(origin::Twice, stride::Twice, scale::Float64, count::Int,
                     stop::Float64 = scaled_down(position_of(origin, stride, count), scale))
    is_exact = isinteger(origin.hi) && isinteger(stride.hi) &&
        abs(origin.hi) + count * abs(stride.hi) <= maxintfloat()
    return FloatRange(origin, stride, scale, stop, count, origin.lo == stride.lo == 0.0 && is_exact, 0)
end

# After a range has been multiplied or divided, Julia rounds each element's distance from the one that was nearest
# to zero, which is the pivot. This gives the same digits.
function scaled(origin::Twice, stride::Twice, model::FloatRange, pivot::Int = pivot_of(model))
    plain = float_range(origin, stride, model.scale, model.len)
    pivot == 0 && return plain
    draft = FloatRange(origin, stride, model.scale, plain.stop, model.len, false, pivot)
    return FloatRange(origin, stride, model.scale, pivoted_element(draft, model.len), model.len, false, pivot)
end

function pivot_of(r::FloatRange)
    steps = -first(r) / step(r)
    return r.pivot > 0 ? r.pivot : isfinite(steps) ? round(Int, clamp(steps + 1, 1, max(r.len, 1))) : 0
end

function pivoted_element(r::FloatRange, i::Int)
    steps, stride = Float64(i - r.pivot), step(r)
    return nearest(plus(over(position_of(r.origin, r.stride, i), r.scale), twice(-fma(steps, stride, -(steps * stride)))))
end

# The denominator of a small fraction that rounds to x, by continued fractions; zero if there is none.
function small_denominator(x::F) where {F<:BitFloat}
    largest = F === Float64 ? 16777216 : 2048
    top, bottom, last_top, last_bottom = 1, 0, 0, 1
    rest = x
    while abs(rest) <= largest
        term = trunc(Int, rest)
        top, last_top = term * top + last_top, top
        bottom, last_bottom = term * bottom + last_bottom, bottom
        max(abs(top), abs(bottom)) > largest && break
        F(top) / F(bottom) == x && return abs(bottom)
        rest = one(F) / (rest - term)
    end
    return 0
end

# A number that turns both into exact integers, or zero.
function common_scale(a::Float64, b::Float64)
    scale = Float64(lcm(small_denominator(a), small_denominator(b)))
    return max(abs(a), abs(b)) * scale <= maxintfloat() ? scale : 0.0
end

function range_of_length(start::Float64, step::Float64, count::Int)
    scale = common_scale(start, step)
    scale == 0.0 && return float_range(twice(start), twice(step), 1.0, count)
    return float_range(twice(round(start * scale)), twice(round(step * scale)), scale, count)
end

(:)(start::Real, stop::Real) = start:1:stop
(:)(start::Real, step::Real, stop::Real) =
    are_narrow((start, step, stop)) ? narrowed(as_meant(start):as_meant(step):as_meant(stop)) :
    Float64(start):Float64(step):Float64(stop)
are_narrow(values::Tuple) = promoted_type(values) === Float32

function (:)(start::Float64, step::Float64, stop::Float64)
    step == 0.0 && throw_argument("range step cannot be zero")
    steps = (stop - start) / step
    steps < 0.0 && return range_of_length(start, step, 0)
    count = round(Int, steps) + 1
    passes(x) = step > 0.0 ? x > stop : x < stop
    if small_denominator(stop) != 0 && common_scale(start, step) != 0.0
        return range_of_length(start, step, count - passes(last(range_of_length(start, step, count))))
    end
    return float_range(twice(start), twice(step), 1.0, count - passes(start + (count - 1) * step))
end

function range_between(start::Float64, stop::Float64, count::Int)
    count == 1 && start != stop && throw_argument("range($start, stop=$stop, length=1): endpoints differ")
    isfinite(start) && isfinite(stop) || throw_argument("start and stop must be finite, got $start and $stop")
    count < 2 && return float_range(twice(start), twice(start - stop), 1.0, count, stop)
    gaps = Float64(count - 1)
    scale = common_scale(start, stop)
    from, to = scale == 0.0 ? (start, stop) : (round(start * scale), round(stop * scale))
    return float_range(times(twice(from), gaps), plus(twice(to), twice(-from)), max(scale, 1.0) * gaps, count,
                       stop)
end

range(; start = nothing, stop = nothing, length = nothing, step = nothing) =
    range_from(start, step, stop, length)
range(start; stop = nothing, length = nothing, step = nothing) = range_from(start, step, stop, length)
range(start, stop; length = nothing, step = nothing) = range_from(start, step, stop, length)
range(start, stop, length::Integer) = range_from(start, nothing, stop, length)

function range_from(start, step, stop, count)
    if count === nothing
        stop === nothing && throw_argument("a range needs `stop` or `length`")
        return step === nothing ? (something(start, 1):stop) : (start:step:stop)
    end
    count < 0 && throw_argument("a range cannot have the negative length $count")
    if start === nothing
        stop === nothing && return OneTo(count)
        return range_from(stop - (count - 1) * something(step, 1), step, nothing, count)
    elseif stop !== nothing
        step === nothing ||
            throw_argument("a range cannot be given all of `start`, `step`, `stop` and `length`")
        are_narrow((start, stop)) && return narrowed(range_between(as_meant(start), as_meant(stop), Int(count)))
        return range_between(Float64(start), Float64(stop), Int(count))
    elseif are_narrow((start, something(step, 1)))
        return narrowed(range_of_length(as_meant(start), as_meant(something(step, 1)), Int(count)))
    elseif start isa Float64 || step isa Float64
        return range_of_length(Float64(start), Float64(something(step, 1)), Int(count))
    end
    return step === nothing ? (start:start+(count-1)) : (start:step:start+(count-1)*step)
end

convert(::Type{FloatRange}, r::OrdinalRange{<:Integer}) =
    range_of_length(Float64(first(r)), Float64(step(r)), length(r))
promote_rule(::Type{FloatRange}, ::Type{<:OrdinalRange{<:Integer}}) = FloatRange

length(r::StepRangeLen) = r.len
first(r::FloatRange) = r.pivot > 0 ? pivoted_element(r, 1) : scaled_down(r.origin, r.scale)
last(r::FloatRange) = r.stop
step(r::FloatRange) = scaled_down(r.stride, r.scale)
reverse(r::StepRangeLen) = r[r.len:-1:1]

@inline function getindex(r::FloatRange, i::Int)
    Core.checks_bounds() && !(1 <= i <= r.len) && throw_bounds(r, i)
    i == r.len && return r.stop
    r.is_simple && return (r.origin.hi + r.stride.hi * Float64(i - 1)) / r.scale
    return r.pivot > 0 ? pivoted_element(r, i) : scaled_down(position_of(r.origin, r.stride, i), r.scale)
end

function getindex(r::FloatRange, indices::OrdinalRange{Int})
    checkbounds(r, indices)
    origin = position_of(r.origin, r.stride, first(indices))
    return float_range(origin, times(r.stride, Float64(step(indices))), r.scale, length(indices))
end

function sum(r::FloatRange)
    ends = plus(r.origin, position_of(r.origin, r.stride, r.len))
    return scaled_down(times(ends, r.len / 2), r.scale)
end
