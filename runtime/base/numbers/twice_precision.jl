# Numbers held as the sum of two floats, the second of which keeps the rounding error of the first.

struct TwicePrecision{T}
    hi::T
    lo::T
end

const Twice = TwicePrecision{Float64}

twice(x::Float64) = Twice(x, 0.0)
nearest(x::Twice) = x.hi + x.lo
negated(x::Twice) = Twice(0.0 - x.hi, 0.0 - x.lo)

@inline function plus(a::Twice, b::Twice)
    hi = a.hi + b.hi
    part = hi - a.hi
    return Twice(hi, (a.hi - (hi - part)) + (b.hi - part) + a.lo + b.lo)
end

@inline times(a::Twice, x::Float64) = Twice(a.hi * x, fma(a.hi, x, -(a.hi * x)) + a.lo * x)
cross_terms(a::Twice, b::Twice) = fma(a.hi, b.lo, a.lo * b.hi)
@inline times(a::Twice, b::Twice) = Twice(a.hi * b.hi, fma(a.hi, b.hi, -(a.hi * b.hi)) + cross_terms(a, b))
@inline over(a::Twice, x::Float64) = Twice(a.hi / x, (fma(-(a.hi / x), x, a.hi) + a.lo) / x)
@inline scaled_down(a::Twice, scale::Float64) = a.lo == 0.0 ? a.hi / scale : nearest(over(a, scale))
