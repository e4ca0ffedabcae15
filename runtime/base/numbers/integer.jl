# Machine integers and Bool.
export <<, >>, >>>, typemin, typemax, signed, unsigned, widen, count_ones, count_zeros, leading_zeros,
       leading_ones, trailing_zeros, trailing_ones, bitrotate, bswap, widemul, reinterpret, nand, nor

typemin(::Type{T}) where {T<:BitUnsigned} = Core.cast(T, 0)
typemax(::Type{T}) where {T<:BitUnsigned} = Core.cast(T, -1)
typemin(::Type{T}) where {T<:BitSigned} = Core.cast(T, -1 << (8 * Core.cell_size(T) - 1))
typemax(::Type{T}) where {T<:BitSigned} = ~typemin(T)
typemin(::Type{Bool}) = false
typemax(::Type{Bool}) = true
typemin(x::Real) = typemin(typeof(x))
typemax(x::Real) = typemax(typeof(x))

@inline function to_integer(::Type{T}, x::S) where {T,S<:BitInteger}
    result = Core.cast(T, x)
    if Core.cast(S, result) != x || (result < Core.cast(T, 0)) != (x < Core.cast(S, 0))
        throw_inexact(Core.cell_size(T) < Core.cell_size(S) ? :trunc : :convert, T, x)
    end
    return result
end

to_integer(::Type{T}, x::Bool) where {T} = Core.cast(T, x)
to_integer(::Type{T}, x::Char) where {T} = to_integer(T, codepoint(x))
to_integer(::Type{T}, x::Ptr) where {T} = to_integer(T, Core.cast(UInt64, x))

function to_integer(::Type{T}, x::BitFloat) where {T}
    fits_integer(T, Float64(x)) && Core.trunc(x) == x || throw_inexact(Core.type_name(T), T, x)
    return Core.cast(T, x)
end

# The upper limit is a power of two, and so is exact.
fits_integer(::Type{T}, x::Float64) where {T} = (x >= Float64(typemin(T))) & (x < Float64(typemax(T)) + 1.0)

const IntegerSource = Union{BitOrdered,Ptr}
Int8(x::IntegerSource) = to_integer(Int8, x)
Int16(x::IntegerSource) = to_integer(Int16, x)
Int32(x::IntegerSource) = to_integer(Int32, x)
Int64(x::IntegerSource) = to_integer(Int64, x)
UInt8(x::IntegerSource) = to_integer(UInt8, x)
UInt16(x::IntegerSource) = to_integer(UInt16, x)
UInt32(x::IntegerSource) = to_integer(UInt32, x)
UInt64(x::IntegerSource) = to_integer(UInt64, x)
Int64(x::Int64) = Core.cast(Int64, x)
Bool(x::Real) = x == 0 ? false : x == 1 ? true : throw_inexact(:Bool, Bool, x)
Integer(x::Integer) = x
Integer(x::Union{BitFloat,Char}) = Int(x)
Signed(x::Real) = x isa BitInteger ? signed(typeof(x))(x) : Int(x)
Unsigned(x::Real) = x isa BitInteger ? unsigned(typeof(x))(x) : UInt(x)

rem(x::Union{BitInteger,Bool}, ::Type{T}) where {T<:BitInteger} = Core.cast(T, x)
rem(x::Integer, ::Type{Bool}) = isodd(x)
mod(x::Integer, ::Type{T}) where {T<:Integer} = rem(x, T)

function reinterpret(::Type{T}, x::S) where {T<:BitOrdered,S<:BitOrdered}
    Core.cell_size(T) == Core.cell_size(S) || throw_argument("cannot reinterpret $S as $T: the sizes differ")
    return Core.reinterpret(T, x)
end

of_width(::Type{T}, A::Type, B::Type, C::Type, D::Type) where {T} =
    Core.cell_size(T) == 1 ? A : Core.cell_size(T) == 2 ? B : Core.cell_size(T) == 4 ? C : D
signed(::Type{T}) where {T<:BitInteger} = of_width(T, Int8, Int16, Int32, Int64)
unsigned(::Type{T}) where {T<:BitInteger} = of_width(T, UInt8, UInt16, UInt32, UInt64)
signed(x::BitInteger) = x % signed(typeof(x))
unsigned(x::BitInteger) = x % unsigned(typeof(x))

function widen(::Type{T}) where {T<:BitInteger}
    Core.cell_size(T) == 8 && throw_left_out("a 128-bit integer")
    return T <: Signed ? of_width(T, Int16, Int32, Int64, T) : of_width(T, UInt16, UInt32, UInt64, T)
end
widen(x::BitInteger) = x % widen(typeof(x))
widemul(a::BitInteger, b::BitInteger) = widen(a) * widen(b)

# Integers of different types wrap into their common type, where a conversion might fail.
@inline function wrapped(operator, a::A, b::B) where {A,B}
    T = promote_rule(A, B)
    return operator(Core.cast(T, a), Core.cast(T, b))
end

+(a::BitInteger, b::BitInteger) = wrapped(+, a, b)
-(a::BitInteger, b::BitInteger) = wrapped(-, a, b)
*(a::BitInteger, b::BitInteger) = wrapped(*, a, b)
(&)(a::BitInteger, b::BitInteger) = wrapped(&, a, b)
|(a::BitInteger, b::BitInteger) = wrapped(|, a, b)
xor(a::BitInteger, b::BitInteger) = wrapped(xor, a, b)
(&)(a::Integer, b::Integer) = promoted(&, a, b)
|(a::Integer, b::Integer) = promoted(|, a, b)
xor(a::Integer, b::Integer) = promoted(xor, a, b)

+(a::T, b::T) where {T<:BitInteger} = Core.add(a, b)
-(a::T, b::T) where {T<:BitInteger} = Core.subtract(a, b)
*(a::T, b::T) where {T<:BitInteger} = Core.multiply(a, b)
(&)(a::T, b::T) where {T<:BitInteger} = Core.bit_and(a, b)
|(a::T, b::T) where {T<:BitInteger} = Core.bit_or(a, b)
xor(a::T, b::T) where {T<:BitInteger} = Core.bit_xor(a, b)
~(x::Union{BitInteger,Bool}) = Core.bit_not(x)
nand(a::Integer, b::Integer) = ~(a & b)
nor(a::Integer, b::Integer) = ~(a | b)
/(a::Integer, b::Integer) = float(a) / float(b)

(&)(a::Bool, b::Bool) = Core.bit_and(a, b)
|(a::Bool, b::Bool) = Core.bit_or(a, b)
xor(a::Bool, b::Bool) = Core.bit_xor(a, b)
+(a::Bool, b::Bool) = Int(a) + Int(b)
-(a::Bool, b::Bool) = Int(a) - Int(b)
*(a::Bool, b::Bool) = Core.bit_and(a, b)
+(x::Bool) = Int(x)
-(x::Bool) = -Int(x)
div(a::Bool, b::Bool) = b ? a : throw(DivideError())
rem(a::Bool, b::Bool) = b ? false : throw(DivideError())
mod(a::Bool, b::Bool) = rem(a, b)
abs(x::Union{Bool,Unsigned}) = x
sign(x::Bool) = x

==(a::BitSigned, b::BitUnsigned) = (a >= 0) & (a % UInt64 == b % UInt64)
==(a::BitUnsigned, b::BitSigned) = b == a
<(a::BitSigned, b::BitUnsigned) = (a < 0) | (a % UInt64 < b % UInt64)
<(a::BitUnsigned, b::BitSigned) = (b >= 0) & (a % UInt64 < b % UInt64)
<=(a::BitSigned, b::BitUnsigned) = !(b < a)
<=(a::BitUnsigned, b::BitSigned) = !(b < a)
isless(a::T, b::T) where {T<:BitInteger} = Core.less(a, b)
min(a::T, b::T) where {T<:BitInteger} = Core.select(Core.less(b, a), b, a)
max(a::T, b::T) where {T<:BitInteger} = Core.select(Core.less(b, a), a, b)
iseven(x::BitInteger) = Core.cast(Int, x) & 1 == 0
isodd(x::BitInteger) = Core.cast(Int, x) & 1 != 0

div(a::T, b::T) where {T<:BitInteger} = Core.divide(a, b)
rem(a::T, b::T) where {T<:BitInteger} = Core.remainder(a, b)

# Whether truncating division rounded up, given its remainder.
rounded_up(remainder::T, divisor::T) where {T} = (remainder != zero(T)) & (xor(remainder, divisor) < zero(T))

@inline mod(a::T, b::T) where {T<:BitInteger} = (r = rem(a, b); ifelse(rounded_up(r, b), r + b, r))
@inline fld(a::T, b::T) where {T<:BitInteger} = div(a, b) - Core.cast(T, rounded_up(rem(a, b), b))
@inline cld(a::T, b::T) where {T<:BitInteger} = fld(a, b) + Core.cast(T, rem(a, b) != zero(T))

# With mixed signs, a quotient and a remainder are signed as the dividend is, and a modulus as the divisor.
magnitude(x::BitSigned) = unsigned(abs(x))
magnitude(x::Union{BitUnsigned,Bool}) = x
div(a::BitSigned, b::BitUnsigned) = flipsign(signed(div(magnitude(a), b)), a)
div(a::BitUnsigned, b::BitSigned) = flipsign(div(a, magnitude(b)), b)
rem(a::BitSigned, b::BitUnsigned) = flipsign(signed(rem(magnitude(a), b)), a)
rem(a::BitUnsigned, b::BitSigned) = rem(a, magnitude(b))
mod(a::BitSigned, b::BitUnsigned) = (r = rem(magnitude(a), b); a < 0 && r != 0 ? b - r : r)
mod(a::BitUnsigned, b::BitSigned) = (r = signed(rem(a, b)); b < 0 && r != 0 ? r + b : r)
fld(a::BitSigned, b::BitUnsigned) = div(a, b) - (a < 0 && rem(a, b) != 0)
fld(a::BitUnsigned, b::BitSigned) = div(a, b) - (b < 0 && rem(a, b) != 0)
cld(a::BitSigned, b::BitUnsigned) = div(a, b) + (a > 0 && rem(a, b) != 0)
cld(a::BitUnsigned, b::BitSigned) = div(a, b) + (b > 0 && rem(a, b) != 0)

# A negative count shifts the other way.
shift_count(n::Integer) = Core.cast(UInt64, n)
@inline <<(x::BitInteger, n::Integer) =
    n >= 0 ? Core.shift_left(x, shift_count(n)) : Core.shift_right(x, -shift_count(n))
@inline >>(x::BitInteger, n::Integer) =
    n >= 0 ? Core.shift_right(x, shift_count(n)) : Core.shift_left(x, -shift_count(n))
@inline >>>(x::BitInteger, n::Integer) =
    n >= 0 ? Core.shift_right_logical(x, shift_count(n)) : Core.shift_left(x, -shift_count(n))
<<(x::Bool, n::Integer) = Int(x) << n
>>(x::Bool, n::Integer) = Int(x) >> n
>>>(x::Bool, n::Integer) = Int(x) >>> n

count_ones(x::BitInteger) = Core.count_ones(x)
leading_zeros(x::BitInteger) = Core.leading_zeros(x)
trailing_zeros(x::BitInteger) = Core.trailing_zeros(x)
count_zeros(x::BitInteger) = count_ones(~x)
leading_ones(x::BitInteger) = leading_zeros(~x)
trailing_ones(x::BitInteger) = trailing_zeros(~x)

@inline function bitrotate(x::T, n::Integer) where {T<:BitInteger}
    mask = 8 * Core.cell_size(T) - 1
    return (x << (n & mask)) | (x >>> (-n & mask))
end

bswap(x::T) where {T<:BitInteger} =
    foldl((bits, i) -> bits << 8 | (x >> 8i & 0xff) % T, 0:sizeof(T)-1; init = zero(T))

@noinline throw_overflow(a::Integer, operator::String, b::Integer) =
    throw(OverflowError("$a $operator $b overflowed for type $(typeof(a))"))

checked_add(a::Integer, b::Integer) = promoted(checked_add, a, b)
checked_sub(a::Integer, b::Integer) = promoted(checked_sub, a, b)
checked_mul(a::Integer, b::Integer) = promoted(checked_mul, a, b)
checked_add(a::T, b::T) where {T<:BitInteger} = (a + b < a) == (b < 0) ? a + b : throw_overflow(a, "+", b)
checked_sub(a::T, b::T) where {T<:BitInteger} = (a - b > a) == (b < 0) ? a - b : throw_overflow(a, "-", b)
checked_mul(a::T, b::T) where {T<:BitInteger} = product_overflows(a, b) ? throw_overflow(a, "*", b) : a * b

product_overflows(a::T, b::T) where {T<:BitInteger} =
    b == -1 ? a == typemin(T) : b != 0 && div(a * b, b) != a
