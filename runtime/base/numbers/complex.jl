# Complex numbers.
export Complex, ComplexF32, ComplexF64, im, complex, imag, reim, conj, angle, cis, cispi

struct Complex{T<:Real} <: Number
    re::T
    im::T
end

const ComplexF32 = Complex{Float32}
const ComplexF64 = Complex{Float64}
const im = Core.new(Complex{Bool}, false, true)

Complex(re::Real, im::Real) = Complex(promote(re, im)...)
Complex(x::Real) = Complex(x, zero(x))
Complex(z::Complex) = z
Complex{T}(x::Real) where {T<:Real} = Complex{T}(x, zero(T))
Complex{T}(z::Complex) where {T<:Real} = Complex{T}(z.re, z.im)
(::Type{T})(z::Complex) where {T<:Real} = isreal(z) ? T(z.re) : throw_inexact(nameof(T), T, z)
complex(re::Real, im::Real) = Complex(re, im)
complex(x::Number) = Complex(x)
complex(::Type{T}) where {T<:Number} = T <: Complex ? T : Complex{T}

promote_rule(::Type{Complex{T}}, ::Type{S}) where {T,S<:Real} = Complex{promote_type(T, S)}
promote_rule(::Type{Complex{T}}, ::Type{Complex{S}}) where {T,S} = Complex{promote_type(T, S)}
promote_rule(::Type{Bool}, ::Type{Complex{T}}) where {T} = Complex{T}
float(z::Complex) = Complex(float(z.re), float(z.im))
float(::Type{Complex{T}}) where {T} = Complex{float(T)}

real(z::Complex) = z.re
real(::Type{T}) where {T<:Real} = T
real(::Type{Complex{T}}) where {T} = T
imag(z::Complex) = z.im
imag(x::Real) = zero(x)
reim(z) = (real(z), imag(z))
conj(z::Complex) = Complex(z.re, -z.im)
conj(x::Real) = x
real(a::AbstractArray) = eltype(a) <: Real ? a : map(real, a)
imag(a::AbstractArray) = map(imag, a)
conj(a::AbstractArray) = eltype(a) <: Real ? a : map(conj, a)
complex(a::AbstractArray) = eltype(a) <: Complex ? a : map(complex, a)

isreal(z::Complex) = iszero(z.im)
isinteger(z::Complex) = isreal(z) & isinteger(z.re)
isfinite(z::Complex) = isfinite(z.re) & isfinite(z.im)
isinf(z::Complex) = isinf(z.re) | isinf(z.im)
isnan(z::Complex) = isnan(z.re) | isnan(z.im)
==(a::Complex, b::Complex) = (a.re == b.re) & (a.im == b.im)
==(z::Complex, x::Real) = isreal(z) && z.re == x
==(x::Real, z::Complex) = z == x
isequal(a::Complex, b::Complex) = isequal(a.re, b.re) & isequal(a.im, b.im)
isequal(z::Complex, x::Real) = isequal(z, Complex(x))
isequal(x::Real, z::Complex) = isequal(z, x)
hash(z::Complex, seed::UInt64) = isequal(z.im, 0) ? hash(z.re, seed) : hash((z.re, z.im), seed)

# ---- Arithmetic ----

+(z::Complex) = Complex(+z.re, +z.im)
-(z::Complex) = Complex(-z.re, -z.im)
@inline +(a::Complex, b::Complex) = Complex(a.re + b.re, a.im + b.im)
@inline -(a::Complex, b::Complex) = Complex(a.re - b.re, a.im - b.im)
@inline *(a::Complex, b::Complex) = Complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re)
@inline +(x::Real, z::Complex) = Complex(x + z.re, z.im)
@inline +(z::Complex, x::Real) = Complex(z.re + x, z.im)
@inline -(x::Real, z::Complex) = Complex(x - z.re, z.im isa Bool ? -z.im : -oftype(x - z.re, z.im))
@inline -(z::Complex, x::Real) = Complex(z.re - x, z.im)
@inline *(x::Real, z::Complex) = Complex(x * z.re, x * z.im)
@inline *(z::Complex, x::Real) = x * z
@inline /(z::Complex, x::Real) = Complex(z.re / x, z.im / x)
/(x::Real, z::Complex) = x * inv(Complex{promote_type(typeof(x), typeof(z.re))}(z))
/(a::Complex, b::Complex) = quotient(promote(float(a), float(b))...)
@inline muladd(a::Complex, b::Complex, c::Complex) =
    Complex(muladd(a.re, b.re, -muladd(a.im, b.im, -c.re)), muladd(a.re, b.im, muladd(a.im, b.re, c.im)))
@inline abs2(z::Complex) = z.re * z.re + z.im * z.im
abs(z::Complex) = hypot(z.re, z.im)
angle(z::Number) = atan(imag(z), real(z))
sign(z::Complex) = iszero(z) ? z / one(z.re) : z / abs(z)
round(z::Complex; places...) = Complex(round(z.re; places...), round(z.im; places...))

# Smith's method divides by the larger part first, so that no square overflows.
function quotient(a::ComplexF64, b::ComplexF64)
    isinf(b) && isfinite(a) && return Complex(0.0 * sign(a.re) * sign(b.re), -0.0 * sign(a.im) * sign(b.im))
    largest = max(abs(a.re), abs(a.im), abs(b.re), abs(b.im))
    floatmax() / 2 <= largest < Inf && return quotient(a / 2, b / 2)
    abs(b.im) > abs(b.re) && return conj(quotient(Complex(a.im, a.re), Complex(b.im, b.re)))
    ratio = b.im / b.re
    scale = 1.0 / (b.re + b.im * ratio)
    return Complex((a.re + a.im * ratio) * scale, (a.im - a.re * ratio) * scale)
end

function /(a::Complex{<:Integer}, b::Complex{<:Integer})
    abs(b.im) > abs(b.re) && return Complex(a.im, -a.re) / Complex(b.im, -b.re)
    ratio = b.im / b.re
    divisor = b.re + b.im * ratio
    return Complex((a.re + a.im * ratio) / divisor, (a.im - a.re * ratio) / divisor)
end

quotient(a::ComplexF32, b::ComplexF32) = ComplexF32(ComplexF64(a) / ComplexF64(b))

function inv(z::ComplexF64)
    isinf(z) && return Complex(copysign(0.0, z.re), flipsign(-0.0, z.im))
    size = max(abs(z.re), abs(z.im))
    return 1e-150 <= size <= 1e150 ? conj(z) / muladd(size, size, min(abs(z.re), abs(z.im))^2) : one(z) / z
end

inv(z::Complex) = Complex{float(typeof(z.re))}(inv(ComplexF64(z)))

# ---- Functions ----

cis(x::Real) = Complex(cos(x), sin(x))
cis(z::Complex) = exp(Complex(-z.im, z.re))
cispi(x::Real) = Complex(cospi(x), sinpi(x))
exp(z::Complex) = iszero(z.im) ? Complex(exp(z.re), float(z.im)) : exp(z.re) * cis(z.im)
log10(z::Complex) = log(z) / log(oftype(float(z.re), 10))
log2(z::Complex) = log(z) / log(oftype(float(z.re), 2))
sin(z::Complex) = Complex(sin(z.re) * cosh(z.im), cos(z.re) * sinh(z.im))
cos(z::Complex) = Complex(cos(z.re) * cosh(z.im), -sin(z.re) * sinh(z.im))
sinh(z::Complex) = Complex(cos(z.im) * sinh(z.re), sin(z.im) * cosh(z.re))
cosh(z::Complex) = Complex(cos(z.im) * cosh(z.re), sin(z.im) * sinh(z.re))
tan(z::Complex) = (w = tanh(Complex(-z.im, z.re)); Complex(w.im, -w.re))

# Far from the imaginary axis, sinh and cosh would overflow.
function tanh(z::Complex)
    x, y = float(z.re), float(z.im)
    return abs(x) > 22 ? Complex(copysign(one(x), x), 2sin(2y) * exp(-2abs(x))) : sinh(z) / cosh(z)
end

# Near the unit circle the logarithm of the modulus would lose its digits.
function log(z::Complex)
    small, large = minmax(abs(float(z.re)), abs(float(z.im)))
    square = abs2(float(z))
    near_one = large > 0.7071067811865476 && (large <= 1.25 || square < 3)
    return Complex(near_one ? log1p((large - 1) * (large + 1) + small * small) / 2 :
                   isfinite(square) && square >= floatmin(square) ? log(square) / 2 : log(abs(z)), angle(z))
end

# The larger part of the root needs no subtraction, and gives the other.
function sqrt(z::Complex)
    x, y = float(z.re), float(z.im)
    x == 0 && y == 0 && return Complex(zero(x), y)
    isinf(y) && return Complex(abs(y), y)
    square = x * x + y * y
    large = sqrt(abs(x) / 2 + (isfinite(square) && square >= floatmin(square) ? sqrt(square) : hypot(x, y)) / 2)
    small = y / large / 2
    return x < 0 ? Complex(abs(small), copysign(large, y)) : Complex(large, small)
end

^(z::Complex, n::Integer) = n >= 0 || z.re isa Integer ? power_by_squaring(z * one(z), n) : power_by_squaring(inv(z), -n)
^(z::Complex, p::Real) = z^Complex(p)
^(x::Real, p::Complex) = x === ℯ ? exp(p) : Complex(x)^p
literal_pow(z::Complex, ::Val{2}) = z * z
literal_pow(z::Complex, ::Val{3}) = z * z * z

function ^(base::Complex, power::Complex)
    z, p = promote(float(base), float(power))
    isinteger(p) && abs(p.re) < typemax(Int32) && return z^Int(p.re)
    iszero(z) && return p.re > 0 ? zero(z) : oftype(z, Complex(NaN, NaN))
    isreal(p) && isreal(z) && return z.re > 0 ? Complex(z.re^p.re, z.im * p.re) : (-z.re)^p.re * cispi(flipsign(p.re, z.im))
    r, turn = abs(z), angle(z)
    return r^p.re * exp(-p.im * turn) * cis(p.re * turn + p.im * log(r))
end

function show(io::IO, z::Complex)
    z === im && return print(io, "im")
    z.re isa Bool && return print(io, "Complex(", z.re, ",", z.im, ")")
    show(io, z.re)
    is_negative = signbit(z.im) && !isnan(z.im)
    print(io, is_compact(io) ? (is_negative ? "-" : "+") : is_negative ? " - " : " + ")
    show(io, is_negative ? -z.im : z.im)
    print(io, isfinite(z.im) ? "im" : "*im")
end
