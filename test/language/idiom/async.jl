# `@async`, `@sync` and Random.
using Random

log = String[]
@sync for name in ("a", "b", "c")
    @async begin
        push!(log, name * "1")
        yield()
        push!(log, name * "2")
    end
end
println(log)

# A task starts only when its parent waits, and runs alone until it waits itself.
order = Int[]
task = @async push!(order, 2)
push!(order, 1)
wait(task)
println(order)

function count_up()
    total = 0
    @sync for _ in 1:8
        @async for i in 1:20_000
            total += 1
            i % 5000 == 0 && yield()
        end
    end
    return total
end
println(count_up())

jobs, results = Channel{Int}(2), Channel{Int}(100)
guard = ReentrantLock()
@sync begin
    @async (foreach(i -> put!(jobs, i), 1:20); close(jobs))
    for _ in 1:3
        @async for job in jobs
            lock(guard) do
                sleep(0.001)
                put!(results, job^2)
            end
        end
    end
end
close(results)
println(sum(results), " ", fetch(@async 6 * 7), " ", @sync 5)

squares = zeros(Int, 4)
@sync for i in 1:4
    Threads.@spawn squares[$i] = $(i^2)
end
println(squares)
try
    @sync begin
        @async error("first")
        @async sleep(0.01)
        Threads.@spawn error("second")
    end
catch e
    println(typeof(e), length(e.exceptions), typeof(e.exceptions[1]))
end

Random.seed!(7)
first_draws = (rand(3), rand(1:100), randn(), shuffle(1:10), randperm(5))
Random.seed!(7)
println(first_draws == (rand(3), rand(1:100), randn(), shuffle(1:10), randperm(5)))
println(sort(shuffle!(collect(1:6))), sort(randperm(4)), randperm(0), length(Set(shuffle(1:3) for _ in 1:500)))
println(all(0 .<= rand!(fill(2.0, 5)) .< 1), all(in(1:2), rand!(zeros(Int, 2, 2), 1:2)), eltype(rand!(zeros(Float32, 1))))

# Tasks go on in the order in which they were woken.
inbox, seen = Channel{Int}(8), Tuple{Int,Int}[]
@sync begin
    for worker in 1:3
        @async for item in inbox
            push!(seen, (worker, item))
            yield()
        end
    end
    @async (foreach(item -> put!(inbox, item), 1:7); close(inbox))
end
println(seen)
