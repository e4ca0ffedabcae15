# For real Julia. The three ways of running take turns, and the median of the ratios counts.
using Lapse
import Profile

@noinline function shallow(rounds::Int)::Float64
    sum = 0.0
    for i in 1:rounds
        sum += sqrt(sum + i)
    end
    return sum
end

@noinline nested(depth::Int, rounds::Int)::Float64 = depth == 0 ? shallow(rounds) : nested(depth - 1, rounds) + 1.0
deep(rounds::Int)::Float64 = nested(100, rounds)

@noinline pair(i::Int)::Vector{Int} = [i, i + 1]
allocating(rounds::Int)::Int = sum(i -> pair(i)[2], 1:rounds)

@noinline timed(kernel::Function, rounds::Int)::Float64 = @elapsed Base.donotdelete(kernel(rounds))
rounds_for(kernel::Function, seconds::Float64)::Int = round(Int, 1e6 * seconds / minimum(_ -> timed(kernel, 10^6), 1:5))
median(values::Vector{Float64})::Float64 = sort(values)[end ÷ 2 + 1]

# The first 0.1 s of each region is not timed, so that perf has taken over where it is allowed.
function slowdowns(kernel::Function)::Tuple{Float64,Float64}
    rounds = rounds_for(kernel, 0.1)
    work() = (timed(kernel, rounds); timed(kernel, rounds))
    ours, theirs = Float64[], Float64[]
    for _ in 1:11
        with_lapse = Lapse.@profile work()
        plain = work()
        with_profile = Profile.@profile work()
        push!(ours, 100 * (with_lapse / plain - 1))
        push!(theirs, 100 * (with_profile / plain - 1))
        Profile.clear()
    end
    return median(ours), median(theirs)
end

function again(rounds::Int)::Tuple{Float64,Float64}
    Lapse.clear()
    whole = @elapsed begin
        inner = Lapse.@profile timed(shallow, rounds)
        Lapse.print(devnull)
    end
    return 1000 * (whole - inner), count(iszero, Lapse.fetch(include_meta = false))
end

Profile.init(delay = 0.001)
for kernel in (shallow, deep, allocating)
    ours, theirs = slowdowns(kernel)
    println(kernel, " lapse ", ours, " profile ", theirs)
end
again(rounds_for(shallow, 0.005))
results = [again(rounds_for(shallow, 0.005)) for _ in 1:21]
println("again overhead_ms ", median(first.(results)), " samples ", median(last.(results)))
