# Writing and reading in terms of bytes; streams in memory; streams with properties.
export IOBuffer, IOContext, MIME, devnull, write, unsafe_write, read, read!, readline, readlines, readuntil,
       readchomp, eachline, countlines, peek, eof, take!, seek, seekstart, seekend, skip, position, truncate,
       flush, close, isopen, bytesavailable, displaysize

struct MIME{name} end
MIME(name) = MIME{Symbol(name)}()

lock(::IO) = nothing
unlock(::IO) = nothing
flush(::IO) = nothing
get(::IO, key, default) = default
haskey(io::IO, key) = get(io, key, absent) !== absent
getindex(io::IO, key) = haskey(io, key) ? get(io, key, nothing) : throw_key(key)
descriptor_of(::IO) = -1
displaysize() =
    (something(tryparse(Int, get(ENV, "LINES", "")), 24), something(tryparse(Int, get(ENV, "COLUMNS", "")),
                                                                    80))

function displaysize(io::IO)
    given = get(io, :displaysize, nothing)
    given === nothing || return given::Tuple{Int,Int}
    cells = ccall(:terminal_size, Int, (Int32,), descriptor_of(io))
    return cells == 0 ? displaysize() : (cells >> 16, cells & 0xffff)
end

# A program's own kind of stream needs only a method of `write` for one byte.
unsafe_write(io::IO, bytes::Bytes, count::Integer) =
    sum(i -> write(io, Core.load(bytes, i)), 1:Int(count); init = 0)
write(io::IO, ::UInt8) = error(typeof(io), " does not support byte I/O")
write(io::IO, s::AbstractString) = unsafe_write(io, pointer(s), ncodeunits(s))
write(io::IO, name::Symbol) = unsafe_write(io, Core.string_bytes(name), Core.string_length(name))
write(io::IO, c::Char) = isascii(c) ? write(io, (bits_of(c) >> 24) % UInt8) : write(io, string(c))
write(io::IO, x::Union{BitNumber,Bool}) = unsafe_write(io, Core.address(Ref(x)), sizeof(x))
write(io::IO, a::Array{<:Union{BitNumber,Bool}}) = unsafe_write(io, Core.cast(Bytes, a.data), sizeof(a))
write(io::IO, a::AbstractArray) = sum(x -> write(io, x), a; init = 0)
write(io::IO, from::IO) = write(io, read(from))
write(io::IO, a, b, rest...) = lock(() -> sum(x -> write(io, x), (a, b, rest...)), io)

mutable struct IOBuffer <: IO
    data::Vector{UInt8}
    position::Int
    writable::Bool
    open::Bool
end

IOBuffer(; sizehint::Integer = 32) = IOBuffer(sizehint!(UInt8[], sizehint), 0, true, true)
IOBuffer(data::Vector{UInt8}) = IOBuffer(data, 0, false, true)
IOBuffer(s::AbstractString) = IOBuffer(unsafe_wrap(Array, pointer(s), ncodeunits(s)))

# Where to put the next `count` bytes.
@inline function claim!(io::IOBuffer, count::Int)
    io.writable || throw_argument("ensureroom failed, IOBuffer is not writeable")
    start = io.position
    start + count > length(io.data) && grow_end!(io.data, start + count - length(io.data))
    io.position = start + count
    return Core.offset(io.data.data, start)
end

unsafe_write(io::IOBuffer, bytes::Bytes, count::Integer) =
    (move_cells(claim!(io, Int(count)), bytes, Int(count)); Int(count))
write(io::IOBuffer, byte::UInt8) = (Core.store(claim!(io, 1), 1, byte); 1)
contents(io::IOBuffer) = string_of(io.data.data, length(io.data))
position(io::IOBuffer) = io.position
seek(io::IOBuffer, to::Integer) = (io.position = clamp(Int(to), 0, length(io.data)); io)
seekend(io::IOBuffer) = seek(io, length(io.data))
seekstart(io::IO) = seek(io, 0)
skip(io::IO, count::Integer) = seek(io, position(io) + count)
truncate(io::IOBuffer, count::Integer) =
    (append!(io.data, zeros(UInt8, max(count - length(io.data), 0))); resize!(io.data,
                                                                              count); seek(io, io.position))
bytesavailable(io::IOBuffer) = length(io.data) - io.position
isopen(io::IOBuffer) = io.open
close(io::IOBuffer) = (io.data = UInt8[]; io.position = 0; io.writable = io.open = false; nothing)

function take!(io::IOBuffer)
    io.writable || return copy(io.data)
    data = io.data
    io.data = UInt8[]
    io.position = 0
    return data
end

struct DevNull <: IO end
const devnull = DevNull()
unsafe_write(::DevNull, bytes::Bytes, count::Integer) = Int(count)
write(::DevNull, ::UInt8) = 1
close(::DevNull) = nothing
isopen(::DevNull) = true

struct Property
    key::Symbol
    value::Any
    next::Union{Nothing,Property}
end

struct IOContext{I} <: IO
    io::I
    properties::Union{Nothing,Property}
    IOContext{I}(io::I, properties::Union{Nothing,Property}) where {I} = new{I}(io, properties)
end

bare(io::IO) = io isa IOContext ? io.io : io
properties_of(io::IO) = io isa IOContext ? io.properties : nothing
without_property(::Nothing, key::Symbol) = nothing
without_property(first::Property, key::Symbol) =
    first.key === key ? first.next : Property(first.key, first.value, without_property(first.next, key))
with_property(properties::Union{Nothing,Property}, entry::Pair) =
    Property(entry.first, entry.second, without_property(properties, entry.first))
IOContext(io::IO, entries::Pair...) =
    IOContext{typeof(bare(io))}(bare(io), fold_tuple(with_property, properties_of(io), entries))
IOContext(io::IO, context::IO) = IOContext{typeof(bare(io))}(bare(io), properties_of(context))

function get(io::IOContext, key, default)
    property = io.properties
    while property !== nothing
        property.key === key && return property.value
        property = property.next
    end
    return default
end

unsafe_write(io::IOContext, bytes::Bytes, count::Integer) = unsafe_write(io.io, bytes, count)
write(io::IOContext, byte::UInt8) = write(io.io, byte)
lock(io::IOContext) = lock(io.io)
unlock(io::IOContext) = unlock(io.io)
flush(io::IOContext) = flush(io.io)
close(io::IOContext) = close(io.io)
descriptor_of(io::IOContext) = descriptor_of(io.io)

# ---- Reading ----

# A buffer with the next bytes of the stream, which is empty only at its end. The caller holds the stream's
# lock.
input_of(io::IOBuffer) = io
input_of(io::IOContext) = input_of(io.io)
input_of(::DevNull) = IOBuffer()
unread(input::IOBuffer) = Core.offset(input.data.data, input.position)

eof(io::IO) = lock(() -> bytesavailable(input_of(io)) == 0, io)

function peek(io::IO)
    return lock(io) do
        input = input_of(io)
        bytesavailable(input) > 0 ? Core.load(unread(input), 1) : throw(EOFError())
    end
end

peek(io::IO, ::Type{UInt8}) = peek(io)
peek(io::IO, T::Type) = (start = position(io); value = read(io, T); seek(io, start); value)

# Reads at most `limit` bytes, and no further than the byte `stop` if that is not negative.
function read_text(io::IO, limit::Int, stop::Int)
    lock(io)
    try
        earlier = nothing
        while true
            input = input_of(io)
            start = unread(input)
            count = min(bytesavailable(input), limit)
            found = stop < 0 ? -1 : ccall(:byte_find, Int, (Bytes, Int, Int), start, count, stop)
            found >= 0 && (count = found + 1)
            input.position += count
            limit -= count
            finished = found >= 0 || count == 0 || limit == 0
            finished && earlier === nothing && return string_of(start, count)
            earlier === nothing && (earlier = IOBuffer())
            unsafe_write(earlier, start, count)
            finished && return contents(earlier)
        end
    finally
        unlock(io)
    end
end

read(io::IO, ::Type{String}) = read_text(io, typemax(Int), -1)
read(io::IO, limit::Integer = typemax(Int)) = Vector{UInt8}(read_text(io, element_number(limit), -1))
read(io::IO, ::Type{T}) where {T<:Union{BitNumber,Bool}} = read!(io, Vector{T}(undef, 1))[1]
read(io::IO, ::Type{UInt8}) = lock(() -> (byte = peek(io); input_of(io).position += 1; byte), io)

function read!(io::IO, a::Array{<:Union{BitNumber,Bool}})
    bytes = read_text(io, sizeof(a), -1)
    ncodeunits(bytes) == sizeof(a) || throw(EOFError())
    move_cells(Core.cast(Bytes, a.data), pointer(bytes), sizeof(a))
    return a
end

function read(io::IO, ::Type{Char})
    lead = read(io, UInt8)
    lead < 0x80 && return ascii_char(lead)
    bytes = [lead]
    while length(bytes) < leading_ones(lead) < 5 && !eof(io) && is_continuation(peek(io))
        push!(bytes, read(io, UInt8))
    end
    return String(bytes)[1]
end

function readuntil(io::IO, delimiter::Text; keep::Bool = false)
    ending = string(delimiter)
    text = IOBuffer()
    while !eof(io) && !isempty(ending)
        write(text, read_text(io, typemax(Int), Int(last(codeunits(ending)))))
        last(text.data, ncodeunits(ending)) == codeunits(ending) && break
    end
    return keep ? contents(text) : String(chopsuffix(contents(text), ending))
end

function readline(io::IO = stdin; keep::Bool = false)
    line = read_text(io, typemax(Int), 10)
    return keep ? line : String(chomp(line))
end

struct EachLine{I}
    stream::I
    keep::Bool
    closes::Bool
end

eachline(io::IO = stdin; keep::Bool = false) = EachLine(io, keep, false)
IteratorSize(::Type{<:EachLine}) = SizeUnknown()
eltype(::Type{<:EachLine}) = String
isempty(lines::EachLine) = eof(lines.stream)

function iterate(lines::EachLine, state::Nothing = nothing)
    line = read_text(lines.stream, typemax(Int), 10)
    isempty(line) || return (lines.keep ? line : String(chomp(line)), nothing)
    lines.closes && close(lines.stream)
    return nothing
end

readlines(source = stdin; keep::Bool = false) = collect(eachline(source; keep))
countlines(source) = count(Returns(true), eachline(source; keep = true))
readchomp(source) = chomp(read(source, String))
