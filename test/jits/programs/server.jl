# Runs until its input ends, with tasks that wait in each way.
const QUEUE = Channel{Int}(0)
const GATE = ReentrantLock()

@noinline consume() = take!(QUEUE)  # channel wait
@noinline nap() = sleep(1000)  # sleep
@noinline follow(task::Task) = wait(task)  # task wait
@noinline queue_up() = lock(GATE)  # lock wait
@noinline listen() = readline()  # I/O wait

@noinline function churn()
    sum = 0.0
    while true
        for i in 1:100_000
            sum += sqrt(sum + i)  # busy
        end
        sum < 0 && return
        yield()
    end
end

lock(GATE)
consumer = @async consume()
foreach(work -> schedule(Task(work)), [nap, queue_up, () -> follow(consumer), churn])
sleep(0.5)
println("ready")
listen()
println("unharmed")
