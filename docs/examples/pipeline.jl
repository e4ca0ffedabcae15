# Four workers price orders, and are no faster than one. A profile of CPU time does not show why:
#     build/bin/lapse profile --wall docs/examples/pipeline.jl
using Profile

const RATES = Dict{Int,Int}()
const GUARD = ReentrantLock()

function fetch_rate(region::Int)::Int
    sleep(0.004)  # stands for a call to another service
    return 100 + region % 25
end

function lookup_rate(region::Int)::Int
    lock(GUARD)
    haskey(RATES, region) || (RATES[region] = fetch_rate(region))
    rate = RATES[region]
    unlock(GUARD)
    return rate
end

function worker(number::Int, regions::Channel{Int})::Int
    Profile.name_task("worker-$number")
    total = 0
    for region in regions
        total += lookup_rate(region)
    end
    return total
end

function main()
    regions = Channel{Int}(8)
    workers = [Threads.@spawn worker(number, regions) for number in 1:4]
    for order in 1:200
        put!(regions, order * 37 % 101)
    end
    close(regions)
    println("total ", sum(fetch, workers))
end

main()
