# Files and the standard streams. C buffers what is written, so that it can be saved at any exit.
export IOStream, stdin, stdout, stderr, open, isfile, isdir, ispath, filesize, rm, mkdir, touch, tempdir,
       tempname, mktemp, mktempdir, readdir, pwd, joinpath, abspath, isabspath, dirname, basename, splitext

mutable struct IOStream <: IO
    handle::Internal
    name::String
    input::Union{Nothing,IOBuffer} # what has been read ahead
end

standard_stream(descriptor::Int, name::String) =
    IOStream(ccall(:stream_standard, Internal, (Int,), descriptor), name, nothing)

const stdin = standard_stream(0, "stdin")
const stdout = standard_stream(1, "stdout")
const stderr = standard_stream(2, "stderr")

lock(io::IOStream) = ccall(:stream_lock, Nothing, (Any,), io.handle)
unlock(io::IOStream) = ccall(:stream_unlock, Nothing, (Any,), io.handle)
flush(io::IOStream) = ccall(:stream_flush, Nothing, (Any,), io.handle)
close(io::IOStream) = (io.input = nothing; ccall(:stream_close, Nothing, (Any,), io.handle))
descriptor_of(io::IOStream) = ccall(:stream_descriptor, Int, (Any,), io.handle)
isopen(io::IOStream) = descriptor_of(io) >= 0
write(io::IOStream, byte::UInt8) = unsafe_write(io, Core.address(Ref(byte)), 1)

function unsafe_write(io::IOStream, bytes::Bytes, count::Integer)
    io.input === nothing || seek(io, position(io))
    ccall(:stream_write, Nothing, (Any, Bytes, Int), io.handle, bytes, count)
    return Int(count)
end

const READ_AHEAD = 65536

function input_of(io::IOStream)
    io.input === nothing && (io.input = IOBuffer(sizehint = READ_AHEAD))
    input = io.input::IOBuffer
    if bytesavailable(input) == 0
        input.data.length = ccall(:stream_read, Int, (Any, Bytes, Int), io.handle, input.data.data,
                                  READ_AHEAD)
        input.position = 0
    end
    return input
end

# `whence` is as for lseek.
move_to(io::IOStream, offset::Integer, whence::Int) =
    ccall(:stream_seek, Int, (Any, Int, Int), io.handle, offset, whence)
position(io::IOStream) =
    (input = io.input; move_to(io, 0, 1) - (input === nothing ? 0 : bytesavailable(input)))
seek(io::IOStream, to::Integer) = (move_to(io, to, 0); io.input = nothing; io)
seekend(io::IOStream) = seek(io, move_to(io, 0, 2))

function open(path::AbstractString, mode::AbstractString)
    mode in ("r", "r+", "w", "w+", "a", "a+") || throw_argument("invalid open mode: $mode")
    return open(path; read = mode[1] == 'r' || '+' in mode, write = mode != "r", create = mode[1] != 'r',
                truncate = mode[1] == 'w', append = mode[1] == 'a')
end

function open(path::AbstractString; append::Bool = false, write::Bool = append, read::Bool = !write,
              truncate::Bool = write && !read && !append, create::Bool = truncate || append)
    handle = ccall(:stream_open, Internal, (Cstring, Bool, Bool, Bool, Bool, Bool), path, read, write,
                   create, truncate, append)
    return IOStream(handle, "file " * path, nothing)
end

function open(f::Function, arguments...; options...)
    io = open(arguments...; options...)
    try
        return f(io)
    finally
        close(io)
    end
end

read(path::AbstractString, what...) = open(io -> read(io, what...), path)
write(path::AbstractString, x, rest...) = open(io -> write(io, x, rest...), path, "w")
readline(path::AbstractString; keep::Bool = false) = open(io -> readline(io; keep), path)
eachline(path::AbstractString; keep::Bool = false) = EachLine(open(path), keep, true)

# ---- Paths ----

# As FileKind in services/files.c numbers them.
file_kind(path::AbstractString) = ccall(:file_kind, Int, (Cstring,), path)
ispath(path::AbstractString) = file_kind(path) != 0
isfile(path::AbstractString) = file_kind(path) == 1
isdir(path::AbstractString) = file_kind(path) == 2
filesize(path::AbstractString) = ccall(:file_size, Int, (Cstring,), path)
mkdir(path::AbstractString) = (ccall(:directory_make, Nothing, (Cstring,), path); path)
touch(path::AbstractString) = (close(open(path, "a")); path)
pwd() = ccall(:directory_current, String, ())

function readdir(path::AbstractString = "."; join::Bool = false)
    names = split(ccall(:directory_list, String, (Cstring,), path), '/'; keepempty = false)
    return sort!(String[join ? joinpath(path, name) : name for name in names])
end

rm(path::AbstractString; force::Bool = false, recursive::Bool = false) =
    ccall(:file_remove, Nothing, (Cstring, Bool, Bool), path, force, recursive)

root_length(path::AbstractString) = ccall(:path_root_length, Int, (Any,), String(path))
with_slashes(path::AbstractString) = ccall(:path_with_slashes, String, (Cstring,), path)
isabspath(path::AbstractString) = root_length(path) > 0
joinpath(path::AbstractString) = String(path)
joinpath(a::AbstractString, b::AbstractString, rest::AbstractString...) =
    joinpath(isabspath(b) || isempty(a) ? b : endswith(a, '/') ? a * b : a * '/' * b, rest...)
basename(path::AbstractString) = String(slice(path, something(findlast('/', path), 0) + 1))

function dirname(path::AbstractString)
    directory = rstrip(chopsuffix(path, basename(path)), '/')
    return isempty(directory) && isabspath(path) ? "/" : String(directory)
end

function splitext(path::AbstractString)
    name = basename(path)
    dot = something(findlast('.', name), 1)
    extension = dot == 1 ? "" : name[dot:end]
    return (String(chopsuffix(path, extension)), extension)
end

function abspath(path::AbstractString)
    kept = SubString{String}[]
    whole = with_slashes(isabspath(path) ? path : joinpath(pwd(), path))
    root = whole[1:root_length(whole)]
    for part in split(chopprefix(whole, root), '/'; keepempty = false)
        part == ".." ? (isempty(kept) || pop!(kept)) : part == "." || push!(kept, part)
    end
    return root * join(kept, '/')
end

tempdir() = String(chopsuffix(get(ENV, "TMPDIR", "/tmp"), "/"))
tempname(parent::AbstractString = tempdir()) = joinpath(parent, "jl_" * string(rand(UInt64); base = 62))
mktempdir(parent::AbstractString = tempdir()) = removed_at_exit(mkdir(tempname(parent)))
mktemp(parent::AbstractString = tempdir()) =
    (path = removed_at_exit(tempname(parent)); (path, open(path, "w+")))
removed_at_exit(path::String) = (ccall(:file_remove_at_exit, Nothing, (Cstring,), abspath(path)); path)

function mktempdir(f::Function, parent::AbstractString = tempdir())
    path = mkdir(tempname(parent))
    try
        return f(path)
    finally
        rm(path; force = true, recursive = true)
    end
end

function mktemp(f::Function, parent::AbstractString = tempdir())
    path = tempname(parent)
    try
        return open(io -> f(path, io), path, "w+")
    finally
        rm(path; force = true)
    end
end
