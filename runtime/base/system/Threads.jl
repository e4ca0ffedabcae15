# What Threads.@spawn and Threads.@threads call.
export nthreads, threadid

spawn(code) = schedule(Task(code))

# How many tasks share a parallel loop: JULIA_NUM_THREADS if that is a number, or else one for each CPU.
nthreads(pool::Symbol = :default) = pool === :interactive ? 0 : ccall(:parallel_width, Int, ())
maxthreadid() = nthreads()

# Distinct for the tasks of one parallel loop. Other tasks may share a number.
threadid() = (task = current_task(); task.thread_number != 0 ? task.thread_number : mod1(task.id, nthreads()))

function run_share(body, values, share::UnitRange{Int})
    for i in share
        body(values[i])
    end
end

function parallel_for(body, values)
    width = min(nthreads(), length(values))
    each, extra = divrem(length(values), max(width, 1))
    tasks = Task[]
    for number in 1:width
        start = (number - 1) * each + min(number - 1, extra)
        task = Task(() -> run_share(body, values, start+1:start+each+(number <= extra)))
        task.thread_number = number
        push!(tasks, schedule(task))
    end
    return Base.wait_for_group(Base.TaskGroup(ReentrantLock(), tasks))
end
