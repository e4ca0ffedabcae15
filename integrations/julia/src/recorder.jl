# The recorder's process, and requests to it. cli/record_control.c describes them.

mutable struct Recorder
    socket::Cint  # or -1
    depth::Int    # of the regions that are open
    delay::Float64
    sources_sent::Int
    const lock::ReentrantLock
end

const RECORDER = Recorder(-1, 0, 0.001, 0, ReentrantLock())

const AF_UNIX = Cint(1)
const SOCK_STREAM = Cint(1)
const SOCK_CLOEXEC = Cint(0o2000000)
const MSG_NOSIGNAL = Cint(0x4000)
const PR_SET_PTRACER = Cint(0x59616d61)

# The package is in PREFIX/share/lapse/julia.
function command_path()::String
    beside = normpath(@__DIR__, "../../../../bin/lapse")
    path = isfile(beside) ? beside : Sys.which("lapse")
    path === nothing && error("Lapse: the command `lapse` is neither at $beside nor on the PATH")
    return path
end

# It is detached, so that Ctrl-C does not reach it. It ends when the socket closes.
function launch()::Nothing
    command = detach(`$(command_path()) record --control --pid $(getpid())`)
    ends = Vector{Cint}(undef, 2)
    made = @ccall socketpair(AF_UNIX::Cint, (SOCK_STREAM | SOCK_CLOEXEC)::Cint, 0::Cint, ends::Ptr{Cint})::Cint
    systemerror("socketpair", made != 0)
    try
        process = run(command, RawFD(ends[2]), RawFD(ends[2]), RawFD(2); wait = false)
        # Where Yama limits tracing to descendants, a process can name one other tracer. Elsewhere this fails.
        @ccall prctl(PR_SET_PTRACER::Cint; getpid(process)::Culong, 0::Culong, 0::Culong, 0::Culong)::Cint
        RECORDER.socket, ends[1] = ends[1], -1
        RECORDER.sources_sent = 0
    finally
        foreach(descriptor -> @ccall(close(descriptor::Cint)::Cint), ends)
    end
    return nothing
end

# These calls block the thread. Julia's own streams would run other tasks meanwhile, inside the region.
function transfer(bytes::Vector{UInt8}, is_sent::Bool)::Vector{UInt8}
    done = 0
    while done < length(bytes)
        at, left = pointer(bytes) + done, length(bytes) - done
        count = GC.@preserve bytes if is_sent
            @ccall send(RECORDER.socket::Cint, at::Ptr{UInt8}, left::Csize_t, MSG_NOSIGNAL::Cint)::Cssize_t
        else
            @ccall recv(RECORDER.socket::Cint, at::Ptr{UInt8}, left::Csize_t, 0::Cint)::Cssize_t
        end
        count < 0 && Libc.errno() == Libc.EINTR && continue
        if count <= 0
            @ccall close(RECORDER.socket::Cint)::Cint
            RECORDER.socket = -1
            error("Lapse: the recorder has ended, and its samples are lost. The next use starts another")
        end
        done += count
    end
    return bytes
end

receive(size::Integer)::Vector{UInt8} = transfer(Vector{UInt8}(undef, size), false)

function exchange(words::Vector{String})::Vector{UInt8}
    message = IOBuffer()
    write(message, UInt64(sum(sizeof, words) + length(words)))
    for word in words
        write(message, replace(word, '\0' => ' '), 0x00)
    end
    RECORDER.socket < 0 && launch()
    transfer(take!(message), true)
    has_failed, size = reinterpret(UInt64, receive(2 * sizeof(UInt64)))
    reply = receive(size)
    has_failed == 0 || error("Lapse: ", String(reply))
    return reply
end

# An interrupt in the middle would leave a reply unread.
request(words::Vector{String})::Vector{UInt8} = @lock RECORDER.lock disable_sigint(() -> exchange(words))
