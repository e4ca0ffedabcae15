# Characters. A Char holds its UTF-8 bytes from the top byte down, so that malformed text is kept as it is.
export codepoint, ncodeunits, isvalid, isascii, isdigit, isxdigit, isletter, isspace, isuppercase,
       islowercase, ispunct, isnumeric, iscntrl, isprint, uppercase, lowercase, titlecase, textwidth

struct InvalidCharError <: Exception
    char::Char
end

struct CodePointError <: Exception
    code::Integer
end

bits_of(c::Char) = Core.reinterpret(UInt32, c)
ascii_char(byte::UInt8) = Core.reinterpret(Char, Core.shift_left(Core.cast(UInt32, byte), 0x0000000000000018))
isascii(c::Char) = bits_of(c) & 0x80ffffff == 0x00000000
ncodeunits(c::Char) = max(1, 4 - trailing_zeros(bits_of(c)) >> 3)

# Negative for a malformed character.
decoded(c::Char) = ccall(:char_decode, Int32, (Char,), c)
isvalid(c::Char) = (code = decoded(c); 0 <= code < 0xd800 || 0xe000 <= code <= 0x10ffff)

@inline codepoint(c::Char) = isascii(c) ? bits_of(c) >> 24 : wide_codepoint(c)
@noinline wide_codepoint(c::Char) = (code = decoded(c); code < 0 ? throw(InvalidCharError(c)) : code % UInt32)

Char(c::Char) = c
@inline Char(code::Real) = 0 <= code < 0x80 ? ascii_char(UInt8(code)) : wide_char(UInt32(code))
@noinline wide_char(code::UInt32) =
    code < 0x00200000 ? ccall(:char_encode, Char, (UInt32,), code) : throw(CodePointError(code))

convert(::Type{Char}, code::Number) = Char(code)
convert(::Type{T}, c::Char) where {T<:Number} = T(c)
rem(c::Char, ::Type{T}) where {T<:Integer} = codepoint(c) % T
typemin(::Type{Char}) = '\0'
typemax(::Type{Char}) = Core.reinterpret(Char, 0xffffffff)
isless(a::Char, b::Char) = Core.less(a, b)
-(a::Char, b::Char) = Int(a) - Int(b)
+(c::Char, n::Integer) = Char(Int(c) + Int(n))
-(c::Char, n::Integer) = Char(Int(c) - Int(n))
+(n::Integer, c::Char) = c + n

iterate(c::Char) = (c, nothing)
iterate(c::Char, state) = nothing
length(c::Char) = 1
last(c::Char) = c
getindex(c::Char, i::Integer) = i == 1 ? c : throw_bounds(c, i)
eltype(::Type{Char}) = Char

# Unicode's general category, as utf8proc numbers them: 1-5 letters, 6-8 marks, 9-11 numbers, 12-18
# punctuation, 19-22 symbols, 23 space. Zero is for an unassigned or malformed character.
category(c::Char) = ccall(:char_category, Int, (Char,), c)

isdigit(c::Char) = (c >= '0') & (c <= '9')
isxdigit(c::Char) = isdigit(c) || 'a' <= c <= 'f' || 'A' <= c <= 'F'
isletter(c::Char) = isascii(c) ? ('a' <= c <= 'z') | ('A' <= c <= 'Z') : 1 <= category(c) <= 5
isspace(c::Char) = isascii(c) ? (c == ' ') | ('\t' <= c <= '\r') : c == '\u85' || category(c) == 23
isuppercase(c::Char) =
    isascii(c) ? 'A' <= c <= 'Z' : category(c) == 1 || lowercase(c) != c && category(c) != 3
islowercase(c::Char) =
    isascii(c) ? 'a' <= c <= 'z' : category(c) == 2 || uppercase(c) != c && category(c) != 3
isnumeric(c::Char) = 9 <= category(c) <= 11
ispunct(c::Char) = 12 <= category(c) <= 18
isprint(c::Char) = isascii(c) ? ' ' <= c <= '~' : 1 <= category(c) <= 23
iscntrl(c::Char) = c <= '\x1f' || '\x7f' <= c <= '\u9f'
textwidth(c::Char) = isascii(c) ? Int(isprint(c)) : ccall(:char_width, Int, (Char,), c)

other_ascii_case(c::Char) = Core.reinterpret(Char, xor(bits_of(c), 0x20000000))
uppercase(c::Char) =
    !isascii(c) ? Char(ccall(:utf8proc_toupper, Int32, (Int32,), c)) : islowercase(c) ? other_ascii_case(c) :
        c
lowercase(c::Char) =
    !isascii(c) ? Char(ccall(:utf8proc_tolower, Int32, (Int32,), c)) : isuppercase(c) ? other_ascii_case(c) :
        c
titlecase(c::Char) = Char(ccall(:utf8proc_totitle, Int32, (Int32,), c))
