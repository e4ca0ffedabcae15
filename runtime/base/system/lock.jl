# Locks, and waiting for a change to what a lock guards.
export ReentrantLock, lock, unlock, trylock, islocked

# Why a thread waits, as lapse_state numbers the causes.
const WAIT_LOCK = 2
const WAIT_CHANNEL = 3
const WAIT_TASK = 4

abstract type AbstractLock end

# The fields are those of Lock in services/lock.h, and only C touches them.
mutable struct ReentrantLock <: AbstractLock
    owner::Int
    depth::Int
    slow_waits::Int
    wakeups::UInt32
    sleepers::UInt32
    ReentrantLock() = new(0, 0, 0, 0, 0)
end

acquire(guard::ReentrantLock, cause::Int) =
    ccall(:lock_acquire, Nothing, (Bytes, Int), Core.address(guard), cause)
lock(guard::ReentrantLock) =
    !takes_turns() ? acquire(guard, WAIT_LOCK) : trylock(guard) ? nothing : out_of_turn(() -> acquire(guard, WAIT_LOCK))
trylock(guard::ReentrantLock) = ccall(:lock_try, Bool, (Bytes,), Core.address(guard))
unlock(guard::ReentrantLock) = ccall(:lock_release, Nothing, (Bytes,), Core.address(guard))
islocked(guard::ReentrantLock) = ccall(:lock_is_held, Bool, (Bytes,), Core.address(guard))

function run_and_unlock(f, guard)
    try
        return f()
    finally
        unlock(guard)
    end
end

lock(f, guard) = (lock(guard); run_and_unlock(f, guard))
trylock(f, guard::AbstractLock) = trylock(guard) && run_and_unlock(f, guard)

# The first two fields are those of Signal in services/lock.h.
mutable struct Signal
    wakeups::UInt32
    sleepers::UInt32
    in_turn::Union{Nothing,Vector{Any}} # the waiting tasks that take turns
    Signal() = new(0, 0, nothing)
end

# The caller of these holds the lock. A wait lets go of it meanwhile, and may end for no reason.
sleep_on(signal::Signal, guard::ReentrantLock, cause::Int, holder::Int) =
    ccall(:signal_wait, Nothing, (Bytes, Bytes, Int, Int), Core.address(signal), Core.address(guard), cause,
          holder)
await(signal::Signal, guard::ReentrantLock, cause::Int, holder::Int) =
    takes_turns() ? await_in_turn(signal, guard, cause, holder) : sleep_on(signal, guard, cause, holder)
wake_one(signal::Signal) = wake(signal, false)
wake_all(signal::Signal) = wake(signal, true)

function wake(signal::Signal, all::Bool)
    waiting = signal.in_turn
    has_chosen = waiting !== nothing && !isempty(waiting) && (send_to_line(waiting, all); true)
    ccall(:signal_wake, Nothing, (Bytes, Bool), Core.address(signal), all | has_chosen)
end
