# Tasks. Each runs on an OS thread of its own.
export Task, TaskFailedException, schedule, wait, fetch, yield, sleep, current_task, istaskstarted,
       istaskdone, istaskfailed

mutable struct Task
    code::Any
    id::Int # zero until it is scheduled
    state::Symbol
    result::Any
    exception::Any
    thrown::Union{Nothing,Thrown}
    thread_number::Int # for Threads.threadid; zero if none was chosen
    guard::ReentrantLock
    finished::Signal
    watchers::Vector{Any} # functions to call when it has finished
    turns::Any            # the Turns that it shares with other tasks, or nothing
    has_turn::Signal
    Task(code) = new(code, 0, :runnable, nothing, nothing, nothing, 0, ReentrantLock(), Signal(), Any[], nothing, Signal())
end

struct TaskFailedException <: Exception
    task::Task
end

struct CompositeException <: Exception
    exceptions::Vector{Any}
end

CompositeException() = CompositeException(Any[])
length(e::CompositeException) = length(e.exceptions)
iterate(e::CompositeException, state...) = iterate(e.exceptions, state...)
push!(e::CompositeException, exception) = push!(e.exceptions, exception)

const first_task = Task(nothing)
first_task.id = ccall(:task_current_id, Int, ())
first_task.thread_number = 1

current_task() = (task = Core.current_task(); task isa Task ? task : first_task)
lock(task::Task) = acquire(task.guard, WAIT_TASK)
unlock(task::Task) = unlock(task.guard)
istaskstarted(task::Task) = task.id != 0
istaskdone(task::Task) = lock(() -> task.state !== :runnable, task)
istaskfailed(task::Task) = lock(() -> task.state === :failed, task)
show(io::IO, task::Task) = print(io, "Task (", task.state, ") @", repr(objectid(task)))

function run_task(task::Task, seed::UInt64)
    try
        seed_task(seed)
        task.turns === nothing || await_turn(task.turns, task)
        task.result = task.code()
    catch exception
        task.result = task.exception = exception
        task.thrown = current_thrown()
    end
    lock(task)
    task.code = nothing
    task.state = task.thrown === nothing ? :done : :failed
    wake_all(task.finished)
    unlock(task)
    for watcher in task.watchers
        watcher()
    end
    task.turns === nothing || end_turn(task.turns, task)
end

function schedule(task::Task)
    seed = random_bits()
    lock(task) do
        task.id == 0 || error("schedule: Task not runnable")
        task.id = ccall(:thread_spawn, Int, (Any, Any), task, () -> run_task(task, seed))
    end
    return task
end

function when_finished(watcher::Function, task::Task)
    waiting = lock(() -> task.state === :runnable && (push!(task.watchers, watcher); true), task)
    waiting || watcher()
    return nothing
end

function wait_until_finished(task::Task)
    task === current_task() && error("deadlock detected: cannot wait on current task")
    lock(task)
    try
        while task.state === :runnable
            await(task.finished, task.guard, WAIT_TASK, task.id)
        end
    finally
        unlock(task)
    end
end

function wait(task::Task)
    wait_until_finished(task)
    task.state === :failed && throw(TaskFailedException(task))
    return nothing
end

fetch(task::Task) = (wait(task); task.result)
fetch(value) = value
yield() = takes_turns() ? pass_turn() : ccall(:sched_yield, Nothing, ())

function sleep(seconds::Real)
    seconds >= 0 || throw_argument("cannot sleep for $seconds seconds")
    takes_turns() && return out_of_turn(() -> ccall(:sleep_seconds, Nothing, (Float64,), seconds))
    ccall(:sleep_seconds, Nothing, (Float64,), seconds)
end
