# What holds for all numbers, the program's own included. Mixed operands are promoted.
export ÷, %, div, rem, mod, fld, cld, divrem, fldmod, mod1, fld1, fldmod1, zero, one, oneunit, iszero, isone,
       abs, abs2, sign, signbit, copysign, flipsign, inv, clamp, float, isinteger, isfinite, isinf, isnan,
       isreal, real, muladd, isapprox, ≈, ≉, iseven, isodd

# Operands of one type have nothing to be promoted to.
@inline function promoted(operator, a::A, b::B) where {A,B}
    A === B && error(operator, " not defined for ", A)
    both = promote(a, b)
    return operator(both[1], both[2])
end

+(a::Number, b::Number) = promoted(+, a, b)
-(a::Number, b::Number) = promoted(-, a, b)
*(a::Number, b::Number) = promoted(*, a, b)
/(a::Number, b::Number) = promoted(/, a, b)
^(a::Number, b::Number) = promoted(^, a, b)
\(a::Number, b::Number) = b / a
div(a::Real, b::Real) = promoted(div, a, b)
rem(a::Real, b::Real) = promoted(rem, a, b)
mod(a::Real, b::Real) = promoted(mod, a, b)
fld(a::Real, b::Real) = promoted(fld, a, b)
cld(a::Real, b::Real) = promoted(cld, a, b)
==(a::Number, b::Number) = typeof(a) === typeof(b) ? a === b : promoted(==, a, b)
<(a::Real, b::Real) = promoted(<, a, b)
<=(a::Real, b::Real) = typeof(a) === typeof(b) ? (a < b) | (a == b) : promoted(<=, a, b)
min(a::Real, b::Real) = typeof(a) === typeof(b) ? ifelse(b < a, b, a) : promoted(min, a, b)
max(a::Real, b::Real) = typeof(a) === typeof(b) ? ifelse(b < a, a, b) : promoted(max, a, b)
minmax(a::Real, b::Real) = (min(a, b), max(a, b))
isless(a::Real, b::Real) = a < b

const ÷ = div
const % = rem

+(a::T, b::T) where {T<:BitNumber} = Core.add(a, b)
-(a::T, b::T) where {T<:BitNumber} = Core.subtract(a, b)
*(a::T, b::T) where {T<:BitNumber} = Core.multiply(a, b)
-(x::BitNumber) = Core.negate(x)

+(x::Number) = x
*(x::Number) = x
min(x::Real) = x
max(x::Real) = x

divrem(a, b) = (div(a, b), rem(a, b))
fldmod(a, b) = (fld(a, b), mod(a, b))
mod1(a::Real, b::Real) = (m = mod(a, b); ifelse(m == 0, oftype(m, b), m))
fld1(a::Real, b::Real) = cld(a, b)
fldmod1(a::Real, b::Real) = (fld1(a, b), mod1(a, b))
muladd(a, b, c) = a * b + c

zero(::Type{T}) where {T<:Number} = convert(T, 0)
one(::Type{T}) where {T<:Number} = convert(T, 1)
zero(::Type{T}) where {T<:BitNumber} = Core.is_concrete(T) ? Core.cast(T, 0) : convert(T, 0)
one(::Type{T}) where {T<:BitNumber} = Core.is_concrete(T) ? Core.cast(T, 1) : convert(T, 1)
zero(x::Number) = zero(typeof(x))
one(x::Number) = one(typeof(x))
oneunit(x) = one(x)
iszero(x) = x == zero(x)
isone(x) = x == one(x)
inv(x::Number) = one(x) / x
signbit(x::Real) = x < 0
abs(x::Real) = ifelse(signbit(x), -x, x)
abs2(x::Number) = x * x
sign(x::Real) = x < zero(x) ? -one(x) : x > zero(x) ? one(x) : x
flipsign(x::Real, y::Real) = ifelse(signbit(y), -x, +x)
copysign(x::Real, y::Real) = ifelse(signbit(x) != signbit(y), -x, +x)
float(x::Real) = AbstractFloat(x)
float(::Type{T}) where {T<:Real} = T === Float32 ? T : Float64
real(x::Real) = x
isreal(x::Real) = true
isinteger(x::Integer) = true
isnan(x::Number) = x != x
isfinite(x::Real) = true
isinf(x::Real) = !isnan(x) & !isfinite(x)
iseven(x::Real) = isinteger(x) && rem(x, 2) == 0
isodd(x::Real) = isinteger(x) && rem(x, 2) != 0

function clamp(x::X, low::L, high::H) where {X,L,H}
    T = promote_type(promote_type(X, L), H)
    return x > high ? convert(T, high) : x < low ? convert(T, low) : convert(T, x)
end

default_tolerance(T::Type) = T <: Union{BitFloat,ComplexF32,ComplexF64} && isconcretetype(T) ? Float64(sqrt(eps(real(T)))) :
                             T <: AbstractFloat ? sqrt(eps()) : 0.0
default_tolerance(A::Type, B::Type, atol::Real) = atol == 0 ? max(default_tolerance(A), default_tolerance(B)) : 0.0

isapprox(b; tolerances...) = a -> isapprox(a, b; tolerances...)

function isapprox(a::Number, b::Number; atol::Real = 0,
                  rtol::Real = default_tolerance(typeof(a), typeof(b), atol), nans::Bool = false)
    a == b && return true
    isfinite(a) && isfinite(b) && return abs(a - b) <= max(atol, rtol * max(abs(a), abs(b)))
    return nans && isnan(a) && isnan(b)
end

const ≈ = isapprox
≉(a, b) = !isapprox(a, b)

function power_by_squaring(x, n::Integer)
    n == 1 && return x
    n == 0 && return one(x)
    if n < 0
        isone(x) && return x
        x isa Integer && x == -1 && return iseven(n) ? one(x) : x
        throw_domain(n, "Cannot raise an integer x to a negative power $n.\nConvert input to float.")
    end
    while iseven(n)
        x *= x
        n >>= 1
    end
    result = x
    while (n >>= 1) > 0
        x *= x
        isodd(n) && (result *= x)
    end
    return result
end

^(x::Number, n::Integer) = power_by_squaring(x, n)

# `x^n` where n is written as an integer.
literal_pow(x, ::Val{n}) where {n} = n < 0 ? inv(x)^(-n) : x^n
literal_pow(x::BitNumber, ::Val{n}) where {n} = n < 0 ? float(x)^n : x^n
literal_pow(x::BitNumber, ::Val{2}) = Core.multiply(x, x)
literal_pow(x::BitNumber, ::Val{3}) = x * x * x
literal_pow(x::BitNumber, ::Val{-1}) = inv(x)

# A number is also a collection of one element.
iterate(x::Number) = (x, nothing)
iterate(x::Number, state) = nothing
length(x::Number) = 1
size(x::Number) = ()
ndims(x::Number) = 0
getindex(x::Number) = x
getindex(x::Number, i::Integer) = i == 1 ? x : throw_bounds(x, i)
last(x::Number) = x
copy(x::Number) = x
eltype(::Type{T}) where {T<:Number} = T
