# Threads: a pipeline of channels, a parallel loop, a bank under locks, and a task that fails.
# Argument: the amount of work.
using Base.Threads: @spawn, @threads

function is_prime(n)
    n < 2 && return false
    for d in 2:isqrt(n)
        n % d == 0 && return false
    end
    true
end

"Runs `f` on each item of `input` on several tasks, and closes the output when all are done."
function stage(f, ::Type{T}, input::Channel; tasks = 3) where {T}
    output = Channel{T}(8)
    pool = map(1:tasks) do _
        @spawn for item in input
            result = f(item)
            result === nothing || put!(output, result)
        end
    end
    @spawn begin
        foreach(wait, pool)
        close(output)
    end
    output
end

function pipeline(limit; batch = 100)
    ranges = Channel{UnitRange{Int}}(4)
    @spawn try
        for start in 1:batch:limit
            put!(ranges, start:min(start + batch - 1, limit))
        end
    finally
        close(ranges)
    end
    primes = stage(range -> filter(is_prime, range), Vector{Int}, ranges)
    mirrored = stage(Vector{Int}, primes; tasks = 2) do found
        kept = [p for p in found if string(p) == reverse(string(p))]
        isempty(kept) ? nothing : kept
    end
    sort(reduce(vcat, collect(mirrored)))
end

function parallel_sum(values, from = 1, to = length(values))
    to - from < length(values) ÷ 8 && return sum(values[from:to])
    middle = (from + to) >>> 1
    left = @spawn parallel_sum(values, from, middle)
    parallel_sum(values, middle + 1, to) + fetch(left)::Int
end

mutable struct Account
    id::Int
    balance::Int
    guard::ReentrantLock
end
Account(id) = Account(id, 1000, ReentrantLock())

function transfer!(from::Account, to::Account, amount)
    outer, inner = from.id < to.id ? (from, to) : (to, from)
    lock(outer.guard) do
        lock(inner.guard) do
            from.balance -= amount
            to.balance += amount
        end
    end
end

function main(n)
    mirrors = pipeline(n)
    println(length(mirrors), " mirrored primes, the last ", mirrors[end-2:end])

    divisors = zeros(Int, n ÷ 4)
    @threads for i in eachindex(divisors)
        divisors[i] = count(d -> i % d == 0, 1:isqrt(i))
    end
    println("small divisors: ", parallel_sum(divisors), ", most at ", findmax(divisors))

    accounts = [Account(id) for id in 1:5]
    clerks = [@spawn begin
        for k in 1:n÷20
            transfer!(accounts[mod1(k + clerk, 5)], accounts[mod1(3k, 5)], k % 7 + clerk)
        end
        clerk^2
    end for clerk in 1:4]
    println(map(fetch, clerks), " ", [a.balance for a in accounts], " ", all(istaskdone, clerks))

    broken = @spawn error("no luck")
    try
        wait(broken)
    catch e
        println(e isa TaskFailedException, " ", istaskfailed(broken))
    end

    replies = Channel{String}(1)
    put!(replies, "only one")
    close(replies)
    println(take!(replies), " ", isopen(replies))
    try
        put!(replies, "too late")
    catch e
        println(typeof(e))
    end
end

main(isempty(ARGS) ? 4000 : parse(Int, ARGS[1]))
