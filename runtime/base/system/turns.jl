# `@async` and `@sync`. In Julia an `@async` task shares its parent's thread, so only one of them runs at a time,
# until it waits. Here each has a thread, and they take turns.

mutable struct Turns
    guard::ReentrantLock
    line::Vector{Task} # the first has the turn
end

function join_line(turns::Turns, task::Task)
    acquire(turns.guard, WAIT_TASK)
    push!(turns.line, task)
    length(turns.line) == 1 && wake_one(task.has_turn)
    unlock(turns.guard)
end

function await_turn(turns::Turns, task::Task, cause::Int = WAIT_TASK, holder::Int = 0)
    acquire(turns.guard, WAIT_TASK)
    try
        while isempty(turns.line) || turns.line[1] !== task
            sleep_on(task.has_turn, turns.guard, cause, holder)
        end
    finally
        unlock(turns.guard)
    end
end

function end_turn(turns::Turns, task::Task)
    acquire(turns.guard, WAIT_TASK)
    deleteat!(turns.line, findfirst(other -> other === task, turns.line))
    isempty(turns.line) || wake_one(turns.line[1].has_turn)
    unlock(turns.guard)
end

takes_turns() = current_task().turns !== nothing

# Between these two, the tasks that take turns with this one can run. The REPL calls them around its prompt.
leave_turn() = takes_turns() ? end_turn(current_task().turns::Turns, current_task()) : nothing

function return_to_turn()
    task = current_task()
    task.turns === nothing && return nothing
    join_line(task.turns::Turns, task)
    return await_turn(task.turns::Turns, task)
end

function out_of_turn(block)
    leave_turn()
    try
        block()
    finally
        return_to_turn()
    end
    return nothing
end

# The waker puts the task in line, so that tasks go on in the order of their wakes.
function await_in_turn(signal::Signal, guard::ReentrantLock, cause::Int, holder::Int)
    task = current_task()
    signal.in_turn === nothing && (signal.in_turn = Any[])
    waiting = push!(signal.in_turn::Vector{Any}, task)
    leave_turn()
    try
        run_and_unlock(() -> sleep_on(signal, guard, cause, holder), guard)
        await_turn(task.turns::Turns, task, cause, holder)
    finally
        acquire(guard, cause)
        interrupted = findfirst(other -> other === task, waiting)
        interrupted === nothing || join_line(task.turns::Turns, popat!(waiting, interrupted)::Task)
    end
    return nothing
end

function send_to_line(waiting::Vector{Any}, all::Bool)
    for _ in 1:(all ? length(waiting) : min(length(waiting), 1))
        task = popfirst!(waiting)::Task
        join_line(task.turns::Turns, task)
    end
end

# Goes to the end of the line in one step, so that tasks that yield keep their order.
function pass_turn()
    task = current_task()
    turns = task.turns::Turns
    acquire(turns.guard, WAIT_TASK)
    join_line(turns, task)
    end_turn(turns, task)
    unlock(turns.guard)
    await_turn(turns, task)
    return nothing
end

function start_beside(code)
    parent = current_task()
    parent.turns === nothing && (parent.turns = Turns(ReentrantLock(), Task[parent]))
    task = Task(code)
    task.turns, task.thread_number = parent.turns, Threads.threadid()
    join_line(task.turns, task)
    try
        return schedule(task)
    catch
        end_turn(task.turns, task)
        rethrow()
    end
end

# The tasks for which a `@sync` or a `@threads` loop waits.
struct TaskGroup
    guard::ReentrantLock
    tasks::Vector{Task}
end

TaskGroup() = TaskGroup(ReentrantLock(), Task[])
join_group!(group::TaskGroup, task::Task) = (lock(() -> push!(group.tasks, task), group.guard); task)

# A task may add others to the group.
function wait_for_group(group::TaskGroup)
    failures = Any[]
    while (task = lock(() -> isempty(group.tasks) ? nothing : popfirst!(group.tasks), group.guard)) !== nothing
        wait_until_finished(task)
        istaskfailed(task) && push!(failures, TaskFailedException(task))
    end
    isempty(failures) || throw(CompositeException(failures))
    return nothing
end
