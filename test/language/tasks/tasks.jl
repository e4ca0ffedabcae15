# Tasks, locks and channels.
check(values...) = println(join(map(repr, values), "  "))
fails(f) = try f(); println("no error") catch e; println(nameof(typeof(e))) end
message(f) = try f(); println("no error") catch e; println(first(split(sprint(showerror, e), '\n'))) end

task = Threads.@spawn 1 + 2
check(fetch(task), istaskdone(task), istaskfailed(task), wait(task), fetch(schedule(Task(() -> "done"))), sum(fetch, [Threads.@spawn i^2 for i in 1:50]))
# expect: 3  true  false  nothing  "done"  42925
failed = Threads.@spawn error("inside")
fails(() -> wait(failed)) # expect: TaskFailedException
check(istaskfailed(failed), try fetch(failed) catch e; e.task.result end, occursin("inside", try fetch(failed) catch e; sprint(showerror, e) end))
# expect: true  ErrorException("inside")  true
function contend()
    guard, total = ReentrantLock(), Ref(0)
    work() = foreach(_ -> lock(() -> total[] += 1, guard), 1:2000)
    tasks = [Threads.@spawn work() for _ in 1:6]
    foreach(wait, tasks)
    return total[]
end
check(contend()) # expect: 12000
guard = ReentrantLock()
check(islocked(guard), lock(guard), trylock(guard), fetch(Threads.@spawn trylock(guard)), unlock(guard), islocked(guard), unlock(guard), islocked(guard))
# expect: false  nothing  true  false  nothing  true  nothing  false
fails(() -> unlock(guard)) # expect: ErrorException
check(try lock(() -> error(), guard) catch; islocked(guard) end) # expect: false
channel = Channel{Int}(2)
check(channel, isready(channel), put!(channel, 1.0), put!(channel, 2), fetch(channel), take!(channel), close(channel), isopen(channel), collect(channel))
# expect: Channel{Int64}(2)  false  1  2  1  1  nothing  false  [2]
message(() -> take!(channel)) # expect: InvalidStateException: Channel is closed.
fails(() -> put!(channel, 1)) # expect: InvalidStateException
check(collect(Channel(c -> foreach(i -> put!(c, i), 1:3))), collect(Channel{Int}(c -> put!(c, 7), 4)), [2x for x in Channel{Int}(c -> put!(c, 1))])
# expect: Any[1, 2, 3]  [7]  [2]
fails(() -> collect(Channel(c -> error("producer")))) # expect: TaskFailedException
function pipeline(capacity)
    jobs, results = Channel{Int}(capacity), Channel{Int}(Inf)
    workers = [Threads.@spawn foreach(job -> put!(results, job^2), jobs) for _ in 1:4]
    foreach(wait, [Threads.@spawn foreach(i -> put!(jobs, i), start:2:1000) for start in 1:2])
    close(jobs)
    foreach(wait, workers)
    close(results)
    return sum(results)
end
check(pipeline(0), pipeline(1), pipeline(64)) # expect: 333833500  333833500  333833500
function squares(n)
    result = zeros(Int, n)
    Threads.@threads for i in 1:n
        result[i] = Threads.threadid() <= Threads.maxthreadid() ? i^2 : 0
    end
    return result
end
check(squares(5), squares(0), Threads.nthreads() >= 1) # expect: [1, 4, 9, 16, 25]  Int64[]  true
function all_fail()
    Threads.@threads for i in 1:2
        error("each")
    end
end
fails(() -> all_fail()) # expect: CompositeException
function shared_file(path)
    open(path, "w") do io
        foreach(wait, [Threads.@spawn foreach(i -> println(io, t, " ", [t], " ", t), 1:100) for t in 1:4])
    end
    return sort(unique(readlines(path)))
end
check(mktemp((path, _) -> shared_file(path))) # expect: ["1 [1] 1", "2 [2] 2", "3 [3] 3", "4 [4] 4"]
fails(() -> sleep(-1)) # expect: ArgumentError
