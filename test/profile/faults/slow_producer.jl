# Planted fault: next_job (polls with a sleep, while a pool of workers has nothing to do)
function next_job(number::Int)::Int
    sleep(0.004)
    return number
end

function work(jobs::Channel{Int})::Int
    total = 0
    for job in jobs
        total += job
    end
    return total
end

function main()
    jobs = Channel{Int}(4)
    pool = [Threads.@spawn work(jobs) for _ in 1:8]
    for number in 1:100
        put!(jobs, next_job(number))
    end
    close(jobs)
    println(sum(fetch(worker) for worker in pool))
end

main()
