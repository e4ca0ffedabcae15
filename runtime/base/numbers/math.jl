# Constants and functions of real numbers, most of them from libm.
export π, pi, ℯ, Irrational, sqrt, √, cbrt, ∛, exp, exp2, exp10, expm1, log, log2, log10, log1p, sin, cos,
       tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, sincos, sec, csc, cot, sind, cosd, tand,
       asind, acosd, atand, sinpi, cospi, deg2rad, rad2deg, mod2pi, hypot, ldexp, frexp, exponent,
       significand, modf, evalpoly

struct Irrational{name} <: Real end

const π = Irrational{:π}()
const pi = π
const ℯ = Irrational{:ℯ}()

Float64(::Irrational{:π}) = 3.141592653589793
Float64(::Irrational{:ℯ}) = 2.718281828459045
Float32(x::Irrational) = Float32(Float64(x))
promote_rule(::Type{<:Irrational}, ::Type{T}) where {T<:Union{BitNumber,Bool,Irrational}} = float(T)
promote_rule(::Type{Bool}, ::Type{<:Irrational}) = Float64
-(x::Irrational) = -Float64(x)
+(a::Irrational, b::Irrational) = Float64(a) + Float64(b)
-(a::Irrational, b::Irrational) = Float64(a) - Float64(b)
*(a::Irrational, b::Irrational) = Float64(a) * Float64(b)
/(a::Irrational, b::Irrational) = Float64(a) / Float64(b)
^(x::Irrational, n::Integer) = x === ℯ ? exp(n) : Float64(x)^n
^(x::Irrational, y::Union{BitFloat,Irrational}) = x === ℯ ? exp(y) : like(y, Float64(x)^Float64(y))
literal_pow(x::Irrational, power::Val{n}) where {n} = x === ℯ ? exp(n) : literal_pow(Float64(x), power)
abs(x::Irrational) = x
inv(x::Irrational) = 1 / x

# Both constants lie just above their nearest floats.
==(::Irrational, ::BitFloat) = false
==(::BitFloat, ::Irrational) = false
<(a::BitFloat, b::Irrational) = a <= Float64(b)
<=(a::Irrational, b::BitFloat) = Float64(a) < b
<(a::Irrational, b::Float32) = a <= b
<=(a::Float32, b::Irrational) = a < b

@noinline throw_undefined(name::String, x::BitFloat, domain::String) =
    throw_domain(x, "$name(x) is only defined for $domain.")

not_negative(name::String, x::BitFloat) = x < zero(x) ? throw_undefined(name, x, "x ≥ 0") : x
not_infinite(name::String, x::BitFloat) = abs(x) == typemax(x) ? throw_undefined(name, x, "finite x") : x
within_one(name::String, x::Float64) = abs(x) > 1.0 ? throw_undefined(name, x, "|x| ≤ 1") : x
at_least(name::String, x::Float64, low::Float64) = x < low ? throw_undefined(name, x, "x ≥ $low") : x

# A function of a Float32 is worked out in Float64, unless libm has a quicker form that is as exact.
like(x::Real, result::Float64) = x isa Float32 ? Float32(result) : result
exp(x::Float32) = ccall(:expf, Float32, (Float32,), x)
log(x::Float32) = ccall(:logf, Float32, (Float32,), not_negative("log", x))
sin(x::Float32) = ccall(:sinf, Float32, (Float32,), not_infinite("sin", x))
cos(x::Float32) = ccall(:cosf, Float32, (Float32,), not_infinite("cos", x))

sqrt(x::Real) = Core.sqrt(not_negative("sqrt", x isa Float32 ? x : Float64(x)))
exp(x::Real) = like(x, ccall(:exp, Float64, (Float64,), x))
exp2(x::Real) = like(x, ccall(:exp2, Float64, (Float64,), x))
exp10(x::Real) = like(x, libm_power(10.0, Float64(x)))
expm1(x::Real) = like(x, ccall(:expm1, Float64, (Float64,), x))
atan(x::Real) = like(x, ccall(:atan, Float64, (Float64,), x))
sinh(x::Real) = like(x, ccall(:sinh, Float64, (Float64,), x))
cosh(x::Real) = like(x, ccall(:cosh, Float64, (Float64,), x))
tanh(x::Real) = like(x, ccall(:tanh, Float64, (Float64,), x))
asinh(x::Real) = like(x, ccall(:asinh, Float64, (Float64,), x))
log(x::Real) = like(x, ccall(:log, Float64, (Float64,), not_negative("log", Float64(x))))
log2(x::Real) = like(x, ccall(:log2, Float64, (Float64,), not_negative("log2", Float64(x))))
log10(x::Real) = like(x, ccall(:common_logarithm, Float64, (Float64,), not_negative("log10", Float64(x))))
sin(x::Real) = like(x, ccall(:sin, Float64, (Float64,), not_infinite("sin", Float64(x))))
cos(x::Real) = like(x, ccall(:cos, Float64, (Float64,), not_infinite("cos", Float64(x))))
tan(x::Real) = like(x, ccall(:tan, Float64, (Float64,), not_infinite("tan", Float64(x))))
asin(x::Real) = like(x, ccall(:asin, Float64, (Float64,), within_one("asin", Float64(x))))
acos(x::Real) = like(x, ccall(:acos, Float64, (Float64,), within_one("acos", Float64(x))))
atanh(x::Real) = like(x, ccall(:atanh, Float64, (Float64,), within_one("atanh", Float64(x))))
log1p(x::Real) = like(x, ccall(:log1p, Float64, (Float64,), at_least("log1p", Float64(x), -1.0)))
acosh(x::Real) = like(x, ccall(:acosh, Float64, (Float64,), at_least("acosh", Float64(x), 1.0)))
cbrt(x::Real) = like(x, ccall(:cube_root, Float64, (Float64,), x))
atan(y::Real, x::Real) = like(promote(y, x)[1], ccall(:atan2, Float64, (Float64, Float64), y, x))
hypot(x::Real, y::Real) = like(promote(x, y)[1], ccall(:hypot, Float64, (Float64, Float64), x, y))
hypot(x::Real, y::Real, z::Real, rest::Real...) = sqrt(sum(abs2, map(float, (x, y, z, rest...))))
log(base::Real, x::Real) = log(x) / log(base)
const √ = sqrt
const ∛ = cbrt

sin(::Irrational{:π}) = 0.0
tan(::Irrational{:π}) = 0.0
log(::Irrational{:ℯ}) = 1
sincos(x::Real) = (sin(x), cos(x))
sec(x::Real) = inv(cos(x))
csc(x::Real) = inv(sin(x))
cot(x::Real) = inv(tan(x))
deg2rad(x::Real) = x * (like(x, Float64(π)) / 180)
rad2deg(x::Real) = x * (180 / like(x, Float64(π)))

# `half_turn` is 180 for degrees and 1 for multiples of π.
sine_of(x::Real, half_turn::Float64) =
    ccall(:sine_of_turn, Float64, (Float64, Float64), not_infinite("sin", Float64(x)), half_turn)
cosine_of(x::Real, half_turn::Float64) =
    ccall(:cosine_of_turn, Float64, (Float64, Float64), not_infinite("cos", Float64(x)), half_turn)
sind(x::Real) = like(x, sine_of(x, 180.0))
cosd(x::Real) = like(x, cosine_of(x, 180.0))
sinpi(x::Real) = like(x, sine_of(x, 1.0))
cospi(x::Real) = like(x, cosine_of(x, 1.0))
tand(x::Real) = sind(x) / cosd(x)
asind(x::Real) = rad2deg(asin(x))
acosd(x::Real) = rad2deg(acos(x))
atand(x::Real) = rad2deg(atan(x))
atand(y::Real, x::Real) = rad2deg(atan(y, x))
mod2pi(x::Real) = like(x, ccall(:angle_in_turn, Float64, (Float64,), x))

libm_power(x::Float64, y::Float64) = ccall(:pow, Float64, (Float64, Float64), x, y)

# The powers for which Julia multiplies, so that it may round otherwise than libm does.
is_small_power(n::Real) = -4096 <= n <= 24576

function ^(x::Float64, y::Float64)
    isinteger(y) && is_small_power(y) && return x^Core.cast(Int, y)
    if x < 0.0 && isfinite(x) && isfinite(y) && !isinteger(y)
        throw_domain(x, "a negative number has no real power of $y")
    end
    return libm_power(x, y)
end

function ^(x::Float64, n::Integer)
    n == 2 && return x * x
    n == 3 && return x * x * x
    n == -2 && return inv(x) * inv(x)
    is_small_power(n) || return flipsign(libm_power(abs(x), Float64(n)), isodd(n) ? x : 1.0)
    n == 0 && return 1.0
    base = n < 0 ? over(twice(1.0), x) : twice(x)
    total = twice(1.0)
    count = abs(Int(n))
    while count > 1
        isodd(count) && (total = times(total, base))
        base = times(base, base)
        count >>= 1
    end
    product = total.hi * base.hi
    correction = cross_terms(total, base)
    return isfinite(correction) && product != 0.0 ? product + correction : product
end

^(x::Float32, y::Float32) = Float32(Float64(x)^Float64(y))
^(x::Float32, n::Integer) = n == 3 ? x * x * x : n == -2 ? inv(x) * inv(x) : Float32(Float64(x)^n)

ldexp(x::BitFloat, n::Integer) = like(x, ccall(:ldexp, Float64, (Float64, Int32), x, clamp(n, -9999, 9999)))

function exponent(x::Real)
    x != 0 && isfinite(x) || throw_domain(x, "Cannot be ±0.0, NaN or Inf.")
    return Int(ccall(:ilogb, Int32, (Float64,), x))
end

significand(x::BitFloat) = x == 0.0 || !isfinite(x) ? x : ldexp(x, -exponent(x))
frexp(x::BitFloat) = x == 0.0 || !isfinite(x) ? (x, 0) : (significand(x) / 2, exponent(x) + 1)
modf(x::Real) = (isinf(x) ? copysign(zero(x), x) : rem(x, one(x)), trunc(x))
evalpoly(x, coefficients) = foldr((coefficient, total) -> muladd(x, total, coefficient), coefficients)
evalpoly(x, coefficients::Tuple{Any,Vararg{Any}}) =
    fold_tuple((total, coefficient) -> muladd(x, total, coefficient), last(coefficients),
               tail(reverse(coefficients)))
