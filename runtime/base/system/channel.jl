# Channels: queues between tasks.
export AbstractChannel, Channel, put!, isready, bind

abstract type AbstractChannel{T} end

mutable struct Channel{T} <: AbstractChannel{T}
    items::Vector{T}
    capacity::Int
    takers::Int  # tasks in `take!`. With no capacity, an item may be put in for each.
    putters::Int # tasks in `put!`
    closed::Union{Nothing,Exception}
    guard::ReentrantLock
    has_item::Signal
    has_room::Signal

    function Channel{T}(capacity::Real = 0) where {T}
        capacity < 0 && throw_argument("Channel size must be either 0, a positive integer or Inf")
        return new{T}(T[], capacity == Inf ? typemax(Int) : Int(capacity), 0, 0, nothing, ReentrantLock(),
                      Signal(), Signal())
    end
end

function Channel{T}(produce::Function, capacity::Real = 0; spawn::Bool = false, taskref = nothing) where {T}
    channel = Channel{T}(capacity)
    task = Task(() -> produce(channel))
    taskref === nothing || (taskref[] = task)
    bind(channel, task)
    schedule(task)
    return channel
end

Channel(arguments...; options...) = Channel{Any}(arguments...; options...)

eltype(::Type{Channel{T}}) where {T} = T
IteratorSize(::Type{<:Channel}) = SizeUnknown()
show(io::IO, channel::Channel) = print(io, typeof(channel), '(', channel.capacity, ')')
lock(channel::Channel) = acquire(channel.guard, WAIT_CHANNEL)
unlock(channel::Channel) = unlock(channel.guard)
isopen(channel::Channel) = lock(() -> channel.closed === nothing, channel)
isready(channel::Channel) =
    lock(() -> !isempty(channel.items) || channel.putters > 0 && channel.closed === nothing, channel)
isempty(channel::Channel) = !isready(channel)

function close(channel::Channel, reason::Exception = InvalidStateException("Channel is closed.", :closed))
    lock(channel) do
        channel.closed === nothing && (channel.closed = reason)
        wake_all(channel.has_item)
        wake_all(channel.has_room)
    end
end

function bind(channel::Channel, task::Task)
    when_finished(() -> istaskfailed(task) ? close(channel, TaskFailedException(task)) : close(channel), task)
    return channel
end

room_of(channel::Channel) = channel.capacity == 0 ? channel.takers : channel.capacity

function put!(channel::Channel{T}, value) where {T}
    item = convert(T, value)::T
    lock(channel)
    channel.putters += 1
    try
        while channel.closed === nothing && length(channel.items) >= room_of(channel)
            await(channel.has_room, channel.guard, WAIT_CHANNEL, 0)
        end
        channel.closed === nothing || throw(channel.closed)
        push!(channel.items, item)
        wake_one(channel.has_item)
    finally
        channel.putters -= 1
        unlock(channel)
    end
    return item
end

push!(channel::Channel, value) = (put!(channel, value); channel)

# Waits for an item and gives `Some(use(items))`, or `nothing` if the channel is closed and has no more.
function with_item(use, channel::Channel{T}) where {T}
    lock(channel)
    channel.takers += 1
    try
        channel.capacity == 0 && wake_one(channel.has_room)
        while isempty(channel.items)
            channel.closed === nothing || return nothing
            await(channel.has_item, channel.guard, WAIT_CHANNEL, 0)
        end
        item = Some{T}(use(channel.items))
        channel.capacity > 0 && wake_one(channel.has_room)
        use === popfirst! || wake_one(channel.has_item)
        return item
    finally
        channel.takers -= 1
        unlock(channel)
    end
end

required(item, channel::Channel) = item === nothing ? throw(channel.closed) : item.value
take!(channel::Channel) = required(with_item(popfirst!, channel), channel)
popfirst!(channel::Channel) = take!(channel)
fetch(channel::Channel) = required(with_item(first, channel), channel)
wait(channel::Channel) = (fetch(channel); nothing)

function iterate(channel::Channel, state::Nothing = nothing)
    item = with_item(popfirst!, channel)
    item === nothing || return (item.value, nothing)
    return channel.closed isa InvalidStateException ? nothing : throw(channel.closed)
end
