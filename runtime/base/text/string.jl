# Strings and substrings: their bytes, indices, characters and order.
export SubString, codeunit, codeunits, pointer, thisind, nextind, prevind

struct SubString{T} <: AbstractString
    string::T
    offset::Int
    ncodeunits::Int
    SubString{T}(string::String, offset::Int, count::Int, ::Absent) where {T} = new{T}(string, offset, count)
end

pointer(s::String) = Core.string_bytes(s)
pointer(s::SubString) = Core.offset(Core.string_bytes(s.string), s.offset)
pointer(s::AbstractString, i::Integer) = Core.offset(pointer(s), Int(i) - 1)
ncodeunits(s::String) = Core.string_length(s)
ncodeunits(s::SubString) = Core.getfield(s, :ncodeunits)
sizeof(s::AbstractString) = ncodeunits(s)
isempty(s::AbstractString) = ncodeunits(s) == 0
eltype(::Type{<:AbstractString}) = Char
one(::Union{AbstractString,Type{<:AbstractString}}) = ""

string_of(bytes::Bytes, count::Int) = ccall(:string_new, String, (Bytes, Int), bytes, count)

# The bytes from `start` up to but not including `stop`, unchecked.
slice(s::String, start::Int, stop::Int) = SubString{String}(s, start - 1, stop - start, absent)
slice(s::SubString, start::Int, stop::Int) = slice(s.string, s.offset + start, s.offset + stop)
slice(s::AbstractString, start::Int) = slice(s, start, ncodeunits(s) + 1)

String(s::String) = s
String(s::SubString) = string_of(pointer(s), ncodeunits(s))
String(name::Symbol) = string_of(Core.string_bytes(name), Core.string_length(name))
String(bytes::Vector{UInt8}) = (s = string_of(bytes.data, bytes.length); empty!(bytes); s)
String(bytes::AbstractVector{UInt8}) = String(collect(bytes))
String(chars::AbstractVector{Char}) = join(chars)
Symbol(s::String) = Core.symbol(s)
Symbol(parts...) = Core.symbol(String(string(parts...)))
convert(::Type{String}, s::AbstractString) = String(s)
convert(::Type{SubString{String}}, s::AbstractString) = SubString(s)
Array{UInt8,1}(s::AbstractString) = collect(codeunits(s))
Array{Char,1}(s::AbstractString) = collect(s)

@inline function codeunit(s::AbstractString, i::Integer)
    Core.checks_bounds() && is_outside(Int(i), ncodeunits(s)) && throw_bounds(s, i)
    return Core.load(pointer(s), Int(i))
end

struct CodeUnits{T,S} <: AbstractArray{T,1}
    s::S
end

codeunits(s::AbstractString) = CodeUnits{UInt8,typeof(s)}(s)
size(units::CodeUnits) = (ncodeunits(units.s),)
@inline getindex(units::CodeUnits, i::Int) = codeunit(units.s, i)

is_continuation(byte::UInt8) = byte & 0xc0 == 0x80

# The character that starts at byte i. It takes as many continuation bytes as its first byte asks for and has.
@noinline function wide_char_at(bytes::Bytes, i::Int, count::Int)
    lead = Core.load(bytes, i)
    bits = UInt32(lead) << 24
    for extra in 1:(lead < 0xf8 ? min(leading_ones(lead) - 1, count - i) : 0)
        byte = Core.load(bytes, i + extra)
        is_continuation(byte) || break
        bits |= UInt32(byte) << (24 - 8 * extra)
    end
    return Core.reinterpret(Char, bits)
end

@inline function iterate(s::AbstractString, i::Int = 1)
    is_outside(i, ncodeunits(s)) && return nothing
    byte = Core.load(pointer(s), i)
    byte < 0x80 && return (ascii_char(byte), i + 1)
    c = wide_char_at(pointer(s), i, ncodeunits(s))
    return (c, i + ncodeunits(c))
end

@noinline function start_of_char(bytes::Bytes, i::Int, count::Int)
    for start in i-1:-1:max(i - 3, 1)
        is_continuation(Core.load(bytes, start)) && continue
        return start + ncodeunits(wide_char_at(bytes, start, count)) > i ? start : i
    end
    return i
end

@inline function thisind(s::AbstractString, i::Integer)
    (i == 0 || i == ncodeunits(s) + 1) && return Int(i)
    return is_continuation(codeunit(s, i)) ? start_of_char(pointer(s), Int(i), ncodeunits(s)) : Int(i)
end

@inline function nextind(s::AbstractString, i::Integer)
    (i == 0 || codeunit(s, i) < 0x80) && return Int(i) + 1
    start = thisind(s, i)
    return start + ncodeunits(wide_char_at(pointer(s), start, ncodeunits(s)))
end

prevind(s::AbstractString, i::Integer) = 1 <= i <= ncodeunits(s) + 1 ? thisind(s, i - 1) : throw_bounds(s, i)

function nextind(s::AbstractString, i::Integer, count::Integer)
    for _ in 1:element_number(count)
        i = i > ncodeunits(s) ? i + 1 : nextind(s, i)
    end
    return Int(i)
end

function prevind(s::AbstractString, i::Integer, count::Integer)
    for _ in 1:element_number(count)
        i = i < 1 ? i - 1 : prevind(s, i)
    end
    return Int(i)
end

firstindex(s::AbstractString) = 1
lastindex(s::AbstractString) = thisind(s, ncodeunits(s))
isvalid(s::AbstractString, i::Integer) = 1 <= i <= ncodeunits(s) && thisind(s, i) == i
isvalid(s::AbstractString) = all(isvalid, s)
isascii(s::AbstractString) = ccall(:bytes_are_ascii, Bool, (Bytes, Int), pointer(s), ncodeunits(s))
length(s::AbstractString) = ccall(:bytes_count_chars, Int, (Bytes, Int), pointer(s), ncodeunits(s))
length(s::AbstractString, start::Integer, stop::Integer) = count(i -> isvalid(s, i), start:stop)
textwidth(s::AbstractString) = sum(textwidth, s; init = 0)
checkbounds(::Type{Bool}, s::AbstractString, i) = checkbounds(Bool, codeunits(s), i)
get(s::AbstractString, i::Integer, default) = 1 <= i <= ncodeunits(s) ? s[i] : default

check_start(s::AbstractString, i::Int) = thisind(s, i) == i || throw(StringIndexError(s, i))

@inline function getindex(s::AbstractString, i::Integer)
    byte = codeunit(s, i)
    byte < 0x80 && return ascii_char(byte)
    check_start(s, Int(i))
    return wide_char_at(pointer(s), Int(i), ncodeunits(s))
end

function SubString(s::AbstractString, start::Integer = 1, stop::Integer = lastindex(s))
    start > stop && return slice(s, 1, 1)
    1 <= start && stop <= ncodeunits(s) || throw_bounds(s, start:stop)
    check_start(s, Int(start))
    check_start(s, Int(stop))
    return slice(s, Int(start), nextind(s, stop))
end

SubString(s::AbstractString, range::AbstractUnitRange) = SubString(s, first(range), last(range))
view(s::AbstractString, range::AbstractUnitRange) = SubString(s, range)
maybe_view(s::AbstractString, range::AbstractUnitRange) = SubString(s, range)
getindex(s::AbstractString, range::AbstractUnitRange) =
    s isa String ? String(SubString(s, range)) : SubString(s, range)
getindex(s::AbstractString, indices::AbstractVector{<:Integer}) = join(s[i] for i in indices)
getindex(s::AbstractString, ::Colon) = s
first(s::AbstractString, count::Integer) = s[1:min(lastindex(s), nextind(s, 0, min(count, ncodeunits(s))))]
last(s::AbstractString, count::Integer) =
    s[max(1, prevind(s, ncodeunits(s) + 1, min(count, ncodeunits(s)))):end]

struct EachStringIndex{S}
    s::S
end

keys(s::AbstractString) = EachStringIndex(s)
eltype(::Type{<:EachStringIndex}) = Int
length(indices::EachStringIndex) = length(indices.s)
last(indices::EachStringIndex) = lastindex(indices.s)
@inline iterate(indices::EachStringIndex, i::Int = 1) =
    i > ncodeunits(indices.s) ? nothing : (i, nextind(indices.s, i))

compare_bytes(a::Bytes, b::Bytes, count::Int) = ccall(:memcmp, Int32, (Bytes, Bytes, Int), a, b, count)

@inline ==(a::AbstractString, b::AbstractString) =
    ncodeunits(a) == ncodeunits(b) && compare_bytes(pointer(a), pointer(b), ncodeunits(a)) == Int32(0)

function cmp_bytes(a::Bytes, a_count::Int, b::Bytes, b_count::Int)
    order = compare_bytes(a, b, min(a_count, b_count))
    return order == 0 ? cmp(a_count, b_count) : order < 0 ? -1 : 1
end

cmp(a::AbstractString, b::AbstractString) = cmp_bytes(pointer(a), ncodeunits(a), pointer(b), ncodeunits(b))
isless(a::AbstractString, b::AbstractString) = cmp(a, b) < 0
isless(a::Symbol, b::Symbol) =
    a !== b &&
    cmp_bytes(Core.string_bytes(a), Core.string_length(a), Core.string_bytes(b), Core.string_length(b)) < 0

const Text = Union{AbstractString,Char}

*(a::Text) = String(string(a))
*(a::Text, b::Text, c::Text) = string(a, b, c)
*(a::Text, b::Text, c::Text, d::Text, rest::Text...) = string(a, b, c, d, rest...)
^(s::Text, count::Integer) = repeat(s, count)

store_text!(to::Bytes, s::AbstractString) = move_cells(to, pointer(s), ncodeunits(s))
store_text!(to::Bytes, c::Char) = store_char!(to, c)

function *(a::Text, b::Text)
    both = Core.string_new(ncodeunits(a) + ncodeunits(b))
    store_text!(pointer(both), a)
    store_text!(pointer(both, ncodeunits(a) + 1), b)
    return both
end

function repeat(s::Text, count::Integer)
    count < 0 && throw_argument("can't repeat a string $count times")
    return ccall(:string_repeat, String, (Any, Int), String(string(s)), count)
end
