# Numbers from text.
export parse, tryparse

function digit_value(c::Char, base::Int)
    isdigit(c) && return c - '0'
    'A' <= c <= 'Z' && return c - 'A' + 10
    'a' <= c <= 'z' && return c - 'a' + (base <= 36 ? 10 : 36)
    return base
end

function checked_base(base::Integer)
    2 <= base <= 62 || throw_argument("invalid base: base must be 2 ≤ base ≤ 62, got $base")
    return Int(base)
end

# The digits and their base, which a prefix such as 0x gives if the caller does not.
function digits_and_base(s::SubString, base)
    base === nothing || return (s, checked_base(base))
    if ncodeunits(s) > 2 && codeunit(s, 1) == UInt8('0')
        letter = s[2]
        letter in ('x', 'o', 'b') && return (slice(s, 3), letter == 'x' ? 16 : letter == 'o' ? 8 : 2)
    end
    return (s, 10)
end

# These give the number, or else `failed(exception type, a function that makes the message)`.
function read_number(failed, ::Type{T}, text::AbstractString, given_base) where {T<:BitInteger}
    s = strip(text)
    isempty(s) && return failed(ArgumentError, () -> "input string is empty or only contains whitespace")
    negative = T <: Signed && s[1] == '-'
    digits, base = digits_and_base(negative || T <: Signed && s[1] == '+' ? lstrip(slice(s, 2)) : s,
                                   given_base)
    isempty(digits) && return failed(ArgumentError, () -> "premature end of integer: $(repr(text))")
    limit = typemax(T) % UInt64 + UInt64(negative)
    total = UInt64(0)
    for c in digits
        digit = digit_value(c, base)
        digit < base || return failed(ArgumentError, () -> bad_digit_message(c, base, text))
        shifted = total * (base % UInt64)
        if Core.multiply_high(total, base % UInt64) != 0 || shifted > limit - digit
            return failed(OverflowError, () -> "overflow parsing $(repr(text))")
        end
        total = shifted + digit
    end
    return (negative ? -total : total) % T
end

bad_digit_message(c::Char, base::Int, text::AbstractString) =
    isspace(c) ? "extra characters after whitespace in $(repr(text))" :
        "invalid base $base digit $(repr(c)) in $(repr(text))"

function read_number(failed, ::Type{T}, c::Char, given_base) where {T<:BitInteger}
    base = checked_base(something(given_base, 10))
    digit = digit_value(c, base)
    return digit < base ? T(digit) : failed(ArgumentError, () -> "invalid base $base digit $(repr(c))")
end

function read_number(failed, ::Type{Bool}, text::AbstractString, ::Nothing)
    s = strip(text)
    s in ("true", "1", "false", "0") ||
        return failed(ArgumentError, () -> "invalid Bool representation: $(repr(text))")
    return s == "true" || s == "1"
end

function read_number(failed, ::Type{F}, text::AbstractString, ::Nothing) where {F<:BitFloat}
    bits = ccall(:float_parse, UInt64, (Bytes, Int, Bool), pointer(text), ncodeunits(text), F === Float32)
    bits == typemax(UInt64) || return F(reinterpret(Float64, bits))
    return failed(ArgumentError, () -> "cannot parse $(repr(text)) as $F")
end

raise_failure(Kind::Type, message::Function) = throw(Kind(message()))
ignore_failure(Kind::Type, message::Function) = nothing

parse(::Type{T}, text::Text; base = nothing) where {T<:Union{BitNumber,Bool}} =
    read_number(raise_failure, T, text, base)
tryparse(::Type{T}, text::AbstractString; base = nothing) where {T<:Union{BitNumber,Bool}} =
    read_number(ignore_failure, T, text, base)
