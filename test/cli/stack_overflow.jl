# Runaway recursion raises an error on any thread, as often as it is tried.
forever(n) = forever(n + 1) + 1
through_library(n) = sum(map(through_library, [n + 1]))
dynamic(f) = Any[f][1](f) + 1

# The calls are hidden, or Julia would prove that they cannot throw and drop the handlers.
function outcome(f, x)
    try
        Any[f][1](x)
    catch e
        typeof(e)
    end
end

println(outcome(forever, 1)) # expect: StackOverflowError
println(outcome(forever, 1)) # expect: StackOverflowError
println(outcome(through_library, 1)) # expect: StackOverflowError
println(outcome(dynamic, dynamic)) # expect: StackOverflowError

tasks = [Threads.@spawn outcome(forever, 1.0) for _ in 1:3]
println(all(task -> fetch(task) === StackOverflowError, tasks)) # expect: true

cleaned = Ref(false)
function guarded(n)
    try
        Any[forever][1](n)
    finally
        cleaned[] = true
    end
end
println(outcome(guarded, 1), " ", cleaned[]) # expect: StackOverflowError true

depth(n) = n == 0 ? 0 : depth(n - 1) + 1
println(depth(50_000)) # expect: 50000
