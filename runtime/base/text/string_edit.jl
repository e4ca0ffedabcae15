# New strings from old ones.
export join, lpad, rpad, uppercasefirst, lowercasefirst, escape_string, bitstring, bytes2hex

function join(io::IO, items, delimiter = "", last_delimiter = delimiter)
    next = iterate(items)
    next === nothing && return nothing
    print(io, next[1])
    next = iterate(items, next[2])
    while next !== nothing
        item = next[1]
        next = iterate(items, next[2])
        print(io, next === nothing ? last_delimiter : delimiter)
        print(io, item)
    end
    return nothing
end

function join(items, delimiter = "", last_delimiter = delimiter)
    buffer = IOBuffer()
    join(buffer, items, delimiter, last_delimiter)
    return contents(buffer)
end

function padding(s::AbstractString, width::Integer, filler::Text)
    missing_width = max(Int(width) - textwidth(s), 0)
    missing_width == 0 && return ""
    textwidth(filler) == 0 && throw_argument("$(repr(filler)) has zero textwidth")
    whole, rest = divrem(missing_width, textwidth(filler))
    return rest == 0 ? filler^whole : filler^whole * first(string(filler), rest)
end

lpad(x, width::Integer, filler::Text = ' ') = (s = string(x); padding(s, width, filler) * s)
rpad(x, width::Integer, filler::Text = ' ') = (s = string(x); s * padding(s, width, filler))

# `guess` is the likely number of bytes.
function string_of_chars(chars, guess::Int)
    room = Core.string_new(guess)
    used = 0
    for c in chars
        used + ncodeunits(c) > ncodeunits(room) && (room *= Core.string_new(used + 4))
        store_char!(pointer(room, used + 1), c)
        used += ncodeunits(c)
    end
    return used == ncodeunits(room) ? room : string_of(pointer(room), used)
end

mapped_char(c::Char) = c
mapped_char(other) = throw_argument("a function mapped over a string must give characters")
map(f, s::AbstractString) = string_of_chars((mapped_char(f(c)) for c in s), ncodeunits(s))
filter(keep, s::AbstractString) = string_of_chars(Filter(keep, s), ncodeunits(s))
join(chars::AbstractVector{Char}) = string_of_chars(chars, length(chars))

function reverse(s::AbstractString)
    result = Core.string_new(ncodeunits(s))
    stop = ncodeunits(s)
    for c in s
        stop -= ncodeunits(c)
        store_char!(pointer(result, stop + 1), c)
    end
    return result
end

@inline function store_char!(to::Bytes, c::Char)
    for i in 1:ncodeunits(c)
        Core.store(to, i, (bits_of(c) >> (32 - 8 * i)) % UInt8)
    end
end

uppercase(s::AbstractString) = map(uppercase, s)
lowercase(s::AbstractString) = map(lowercase, s)
change_first(f, s::AbstractString) = isempty(s) ? "" : string(f(s[1]), slice(s, nextind(s, 1)))
uppercasefirst(s::AbstractString) = change_first(titlecase, s)
lowercasefirst(s::AbstractString) = change_first(lowercase, s)

function titlecase(s::AbstractString; wordsep::Function = !isletter, strict::Bool = true)
    buffer = IOBuffer()
    starts_word = true
    for c in s
        print(buffer, wordsep(c) ? c : starts_word ? titlecase(c) : strict ? lowercase(c) : c)
        starts_word = wordsep(c) && !(6 <= category(c) <= 8)
    end
    return contents(buffer)
end

# At each place the first pattern that matches there is replaced, and what replaces it is not searched again.
# Each pattern's next match is remembered until the text has been copied past it.
function replace(s::AbstractString, changes::Pair...; count::Integer = typemax(Int))
    count < 0 && throw_domain(count, "`count` must be non-negative.")
    upcoming = map(change -> next_match(change.first, s, 1), changes)
    buffer = IOBuffer(sizehint = ncodeunits(s))
    copied = 1
    for _ in 1:count
        start, after = fold_tuple(earlier_match, (0, 0), upcoming)
        start == 0 && break
        write(buffer, slice(s, copied, start))
        print_replacement(buffer, slice(s, start, after), start, changes, upcoming)
        copied = after
        start > ncodeunits(s) && break
        upcoming = matches_from(start == after ? nextind(s, after) : after, s, changes, upcoming)
    end
    write(buffer, slice(s, copied))
    return contents(buffer)
end

earlier_match(a::Tuple{Int,Int}, b::Tuple{Int,Int}) = a[1] == 0 || 0 < b[1] < a[1] ? b : a

matches_from(from::Int, s::AbstractString, changes::Tuple, upcoming::Tuple) =
    map((change, match) -> 0 < match[1] < from ? next_match(change.first, s, from) : match, changes, upcoming)

@inline function print_replacement(io::IO, matched::SubString, start::Int, changes::Tuple, upcoming::Tuple)
    changes === () && return nothing
    upcoming[1][1] == start && return print(io, replacement(changes[1], matched))
    return print_replacement(io, matched, start, tail(changes), tail(upcoming))
end

replacement(change::Pair, matched::SubString) =
    !(change.second isa Function) ? change.second :
        change.second(change.first isa Function ? matched[1] : matched)

hex_digits(n::Integer, count::Int) = string(n; base = 16, pad = count)

# `next` is the character that follows, which a short escape must not run into.
function escaped(c::Char, next::Char)
    isprint(c) && return string(c)
    c == '\0' && return '0' <= next <= '7' ? "\\x00" : "\\0"
    c == '\e' && return "\\e"
    '\a' <= c <= '\r' && return string('\\', "abtnvfr"[c-'\a'+1])
    (isascii(c) || decoded(c) < 0) &&
        return join("\\x" * hex_digits(byte, 2) for byte in codeunits(string(c)))
    code = codepoint(c)
    return code <= 0xffff ? "\\u" * hex_digits(code, isxdigit(next) ? 4 : 2) :
           "\\U" * hex_digits(code, isxdigit(next) ? 8 : 4)
end

function escape_string(io::IO, s::AbstractString, also = "\""; keep = ())
    for (i, c) in pairs(s)
        if c in keep || isprint(c) && c != '\\' && !(c in also)
            print(io, c)
        else
            print(io, isprint(c) ? string('\\', c) : escaped(c, get(s, nextind(s, i), ' ')))
        end
    end
end

escape_string(s::AbstractString, also = "\""; keep = ()) = sprint(io -> escape_string(io, s, also; keep))
bitstring(x::BitOrdered) =
    string(reinterpret(of_width(typeof(x), UInt8, UInt16, UInt32, UInt64), x); base = 2, pad = 8 * sizeof(x))
bytes2hex(bytes) = join(hex_digits(byte::UInt8, 2) for byte in bytes)
