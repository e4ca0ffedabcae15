# Float32 and Float64: arithmetic, order and representation.
export Inf, NaN, Inf64, NaN64, Inf32, NaN32, eps, floatmin, floatmax, maxintfloat, nextfloat, prevfloat, fma

const Inf = Core.reinterpret(Float64, 0x7ff0000000000000)
const NaN = Core.reinterpret(Float64, 0x7ff8000000000000)
const Inf64 = Inf
const NaN64 = NaN
const Inf32 = Core.cast(Float32, Inf)
const NaN32 = Core.cast(Float32, NaN)

Float64(x::Union{BitNumber,Bool}) = Core.cast(Float64, x)
Float64(x::Char) = Float64(codepoint(x))
Float32(x::Union{BitNumber,Bool}) = Core.cast(Float32, x)
Float32(x::Char) = Float32(Float64(x))
AbstractFloat(x::Real) = x isa AbstractFloat ? x : Float64(x)
float(x::Union{BitInteger,Bool}) = Core.cast(Float64, x)
float(x::BitFloat) = x
widen(::Type{Float32}) = Float64
widen(x::Float32) = Float64(x)

/(a::F, b::F) where {F<:BitFloat} = Core.divide(a, b)
+(a::F, b::BitInteger) where {F<:BitFloat} = Core.add(a, Core.cast(F, b))
-(a::F, b::BitInteger) where {F<:BitFloat} = Core.subtract(a, Core.cast(F, b))
*(a::F, b::BitInteger) where {F<:BitFloat} = Core.multiply(a, Core.cast(F, b))
/(a::F, b::BitInteger) where {F<:BitFloat} = Core.divide(a, Core.cast(F, b))
+(a::BitInteger, b::F) where {F<:BitFloat} = Core.add(Core.cast(F, a), b)
-(a::BitInteger, b::F) where {F<:BitFloat} = Core.subtract(Core.cast(F, a), b)
*(a::BitInteger, b::F) where {F<:BitFloat} = Core.multiply(Core.cast(F, a), b)
/(a::BitInteger, b::F) where {F<:BitFloat} = Core.divide(Core.cast(F, a), b)

# `false` is a zero so strong that it cancels NaN and Inf.
*(a::Bool, b::BitFloat) = ifelse(a, b, copysign(zero(b), b))
*(a::BitFloat, b::Bool) = b * a
+(a::Bool, b::BitFloat) = ifelse(a, one(b) + b, b)
+(a::BitFloat, b::Bool) = b + a

fma(a::F, b::F, c::F) where {F<:BitFloat} = Core.fma(a, b, c)
fma(a::Real, b::Real, c::Real) = a * b + c isa BitFloat ? fma(promote(a, b, c)...) : a * b + c
muladd(a::F, b::F, c::F) where {F<:BitFloat} = Core.fma(a, b, c)
abs(x::BitFloat) = Core.abs(x)
signbit(x::Float64) = Core.reinterpret(Int, x) < 0
signbit(x::Float32) = Core.reinterpret(Int32, x) < 0
isnan(x::BitFloat) = x != x
isfinite(x::BitFloat) = abs(x) < typemax(x)
isinteger(x::BitFloat) = x - Core.trunc(x) == zero(x)

# A remainder is always a float, so `fma` finds it exactly from the whole quotient. The division can round
# that up by one, which turns the sign.
function rem(a::Float64, b::Float64)
    x, y = abs(a), abs(b)
    quotient = Core.trunc(x / y)
    quotient < maxintfloat() && y < Inf || return ccall(:fmod, Float64, (Float64, Float64), a, b)
    left = fma(-quotient, y, x)
    return copysign(left < 0.0 ? fma(1.0 - quotient, y, x) : left, a)
end

rem(a::Float32, b::Float32) = Float32(rem(Float64(a), Float64(b)))

function mod(a::F, b::F) where {F<:BitFloat}
    r = rem(a, b)
    return r == 0.0 ? copysign(r, b) : (r > 0.0) != (b > 0.0) ? r + b : r
end

div(a::F, b::F) where {F<:BitFloat} = Core.rint((a - rem(a, b)) / b)
fld(a::F, b::F) where {F<:BitFloat} = Core.rint((a - mod(a, b)) / b)
cld(a::F, b::F) where {F<:BitFloat} = Core.rint((a - mod(a, -b)) / b)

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
==(n::BitInteger, x::BitFloat) = x == n
==(x::Float32, n::BitInteger) = Float64(x) == n
<(x::Float32, n::BitInteger) = Float64(x) < n
<(n::BitInteger, x::Float32) = n < Float64(x)
<=(x::Float32, n::BitInteger) = Float64(x) <= n
<=(n::BitInteger, x::Float32) = n <= Float64(x)

# An integer that is ordered as the float is, with -0.0 before 0.0.
mirror_negative(bits::Int) = ifelse(bits < 0, xor(bits, 9223372036854775807), bits)
ordinal(x::Float64) = mirror_negative(Core.reinterpret(Int, x))
from_ordinal(key::Int) = Core.reinterpret(Float64, mirror_negative(key))

@inline isless(a::BitFloat, b::BitFloat) = isnan(a) | isnan(b) ? !isnan(a) : ordinal(Float64(a)) < ordinal(Float64(b))
isless(a::BitFloat, b::Real) = (a < b) | (a == b) & signbit(a) & !signbit(b)
isless(a::Real, b::BitFloat) = (a < b) | isnan(b)
isequal(a::BitFloat, b::BitFloat) = (Float64(a) === Float64(b)) | (isnan(a) & isnan(b))
isequal(a::BitFloat, b::Real) = (a == b) & (signbit(a) == signbit(b))
isequal(a::Real, b::BitFloat) = isequal(b, a)
@inline min(a::F, b::F) where {F<:BitFloat} = a < b ? a : b < a ? b : a == b ? ifelse(signbit(a), a, b) : a + b
@inline max(a::F, b::F) where {F<:BitFloat} = a > b ? a : b > a ? b : a == b ? ifelse(signbit(a), b, a) : a + b

typemin(::Type{F}) where {F<:BitFloat} = F(-Inf)
typemax(::Type{F}) where {F<:BitFloat} = F(Inf)
floatmin(::Union{Float64,Type{Float64}} = Float64) = 2.2250738585072014e-308
floatmin(::Union{Float32,Type{Float32}}) = 1.1754944f-38
floatmax(::Union{Float64,Type{Float64}} = Float64) = 1.7976931348623157e308
floatmax(::Union{Float32,Type{Float32}}) = 3.4028235f38
maxintfloat(::Union{Float64,Type{Float64}} = Float64) = 9007199254740992.0
maxintfloat(::Union{Float32,Type{Float32}}) = 16777216f0
eps(::Type{Float64} = Float64) = 2.220446049250313e-16
eps(::Type{Float32}) = 1.1920929f-7
eps(x::F) where {F<:BitFloat} = !isfinite(x) ? F(NaN) : abs(x) < floatmin(F) ? nextfloat(zero(F)) : ldexp(eps(F), exponent(x))
nextfloat(x::Float64) = ccall(:nextafter, Float64, (Float64, Float64), x, Inf)
nextfloat(x::Float32) = ccall(:nextafterf, Float32, (Float32, Float32), x, Inf32)
prevfloat(x::BitFloat) = -nextfloat(-x)
