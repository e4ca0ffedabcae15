# Float64: arithmetic, order and representation.
export Inf, NaN, Inf64, NaN64, eps, floatmin, floatmax, maxintfloat, nextfloat, prevfloat, fma

const Inf = Core.reinterpret(Float64, 0x7ff0000000000000)
const NaN = Core.reinterpret(Float64, 0x7ff8000000000000)
const Inf64 = Inf
const NaN64 = NaN

Float64(x::Union{BitNumber,Bool}) = Core.cast(Float64, x)
Float64(x::Char) = Float64(codepoint(x))
AbstractFloat(x::Real) = Float64(x)
float(x::Union{BitNumber,Bool}) = Core.cast(Float64, x)

/(a::Float64, b::Float64) = Core.divide(a, b)
+(a::Float64, b::BitInteger) = Core.add(a, Core.cast(Float64, b))
-(a::Float64, b::BitInteger) = Core.subtract(a, Core.cast(Float64, b))
*(a::Float64, b::BitInteger) = Core.multiply(a, Core.cast(Float64, b))
/(a::Float64, b::BitInteger) = Core.divide(a, Core.cast(Float64, b))
+(a::BitInteger, b::Float64) = Core.add(Core.cast(Float64, a), b)
-(a::BitInteger, b::Float64) = Core.subtract(Core.cast(Float64, a), b)
*(a::BitInteger, b::Float64) = Core.multiply(Core.cast(Float64, a), b)
/(a::BitInteger, b::Float64) = Core.divide(Core.cast(Float64, a), b)

# `false` is a zero so strong that it cancels NaN and Inf.
*(a::Bool, b::Float64) = ifelse(a, b, copysign(0.0, b))
*(a::Float64, b::Bool) = b * a
+(a::Bool, b::Float64) = ifelse(a, 1.0 + b, b)
+(a::Float64, b::Bool) = b + a

fma(a::Float64, b::Float64, c::Float64) = Core.fma(a, b, c)
fma(a::Real, b::Real, c::Real) = a * b + c isa Float64 ? Core.fma(float(a), float(b), float(c)) : a * b + c
muladd(a::Float64, b::Float64, c::Float64) = Core.fma(a, b, c)
abs(x::Float64) = Core.abs(x)
signbit(x::Float64) = Core.reinterpret(Int, x) < 0
isnan(x::Float64) = x != x
isfinite(x::Float64) = abs(x) < Inf
isinteger(x::Float64) = x - Core.trunc(x) == 0.0

# A remainder is always a float, so `fma` finds it exactly from the whole quotient. The division can round
# that up by one, which turns the sign.
function rem(a::Float64, b::Float64)
    x, y = abs(a), abs(b)
    quotient = Core.trunc(x / y)
    quotient < maxintfloat() && y < Inf || return ccall(:fmod, Float64, (Float64, Float64), a, b)
    left = fma(-quotient, y, x)
    return copysign(left < 0.0 ? fma(1.0 - quotient, y, x) : left, a)
end

function mod(a::Float64, b::Float64)
    r = rem(a, b)
    return r == 0.0 ? copysign(r, b) : (r > 0.0) != (b > 0.0) ? r + b : r
end

div(a::Float64, b::Float64) = Core.rint((a - rem(a, b)) / b)
fld(a::Float64, b::Float64) = Core.rint((a - mod(a, b)) / b)
cld(a::Float64, b::Float64) = Core.rint((a - mod(a, -b)) / b)

# An integer and a float are compared exactly. They can differ after rounding to the same float only if the
# integer is past 2^53, which is quickly ruled out when it is a constant.
is_exact_float(n::BitInteger) = (n <= 9007199254740992) & (n >= -9007199254740992)

function compare_tied(x::Float64, n::T) where {T<:BitInteger}
    return fits_integer(T, x) ? cmp(Core.cast(T, x), n) : 1
end

@inline ==(x::Float64, n::BitInteger) = x == Float64(n) && (is_exact_float(n) || compare_tied(x, n) == 0)
@inline <(x::Float64, n::BitInteger) =
    is_exact_float(n) || x != Float64(n) ? x < Float64(n) : compare_tied(x, n) < 0
@inline <(n::BitInteger, x::Float64) =
    is_exact_float(n) || x != Float64(n) ? Float64(n) < x : compare_tied(x, n) > 0
@inline <=(x::Float64, n::BitInteger) = is_exact_float(n) ? x <= Float64(n) : (x < n) | (x == n)
@inline <=(n::BitInteger, x::Float64) = is_exact_float(n) ? Float64(n) <= x : (n < x) | (x == n)
==(n::BitInteger, x::Float64) = x == n

# An integer that is ordered as the float is, with -0.0 before 0.0.
mirror_negative(bits::Int) = ifelse(bits < 0, xor(bits, 9223372036854775807), bits)
ordinal(x::Float64) = mirror_negative(Core.reinterpret(Int, x))
from_ordinal(key::Int) = Core.reinterpret(Float64, mirror_negative(key))

@inline isless(a::Float64, b::Float64) = isnan(a) | isnan(b) ? !isnan(a) : ordinal(a) < ordinal(b)
isless(a::Float64, b::Real) = (a < b) | (a == b) & signbit(a) & !signbit(b)
isless(a::Real, b::Float64) = (a < b) | isnan(b)
isequal(a::Float64, b::Float64) = (a === b) | (isnan(a) & isnan(b))
isequal(a::Float64, b::Real) = (a == b) & (signbit(a) == signbit(b))
isequal(a::Real, b::Float64) = isequal(b, a)

@inline min(a::Float64, b::Float64) = a < b ? a : b < a ? b : a == b ? ifelse(signbit(a), a, b) : a + b
@inline max(a::Float64, b::Float64) = a > b ? a : b > a ? b : a == b ? ifelse(signbit(a), b, a) : a + b

typemin(::Type{Float64}) = -Inf
typemax(::Type{Float64}) = Inf
floatmin(::Union{Float64,Type{Float64}} = Float64) = 2.2250738585072014e-308
floatmax(::Union{Float64,Type{Float64}} = Float64) = 1.7976931348623157e308
maxintfloat(::Union{Float64,Type{Float64}} = Float64) = 9007199254740992.0
eps(::Type{Float64} = Float64) = 2.220446049250313e-16
eps(x::Float64) = !isfinite(x) ? NaN : abs(x) < floatmin() ? nextfloat(0.0) : ldexp(eps(), exponent(x))
nextfloat(x::Float64) = ccall(:nextafter, Float64, (Float64, Float64), x, Inf)
prevfloat(x::Float64) = -nextfloat(-x)
