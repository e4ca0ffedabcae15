# A handler sees each variable as it was when the exception was raised.
@noinline fail(i) = i % 1000 == 999 ? error("at $i") : i
function resume(n)
    done, last, caught = 0, nothing, 0
    while done < n
        try
            while done < n
                done += 1
                last = done % 2 == 0 ? done : (done, 0.5)
                fail(done)
            end
        catch
            caught += last[1]
        end
    end
    return done, last, caught
end
println(resume(10_000)) # expect: (10000, 10000, 54990)

function layers(n)
    log = Int[]
    step = 0
    try
        try
            step = 1
            for i in 1:n
                step = i
                fail(i)
            end
        finally
            push!(log, step)
            step = -1
        end
    catch e
        push!(log, step, length(e.msg))
    end
    return log
end
println(layers(5), layers(2000)) # expect: [5][999, -1, 6]

# A top-level loop is taken over while its handlers are in force.
let count = 0, cleaned = false
    try
        try
            for i in 1:300, j in 1:300
                count += 1
                i * j == 60_000 && throw(DomainError(count))
            end
        finally
            cleaned = true
        end
    catch e
        println(e.val, " ", count, " ", cleaned) # expect: 60000 60000 true
    end
end

total = 0
for i in 1:50_000
    try
        global total += i % 7 == 0 ? div(i, i - i) : 1
    catch e
        e isa DivideError || rethrow()
        global total += 0.5
    end
end
println(total) # expect: 46429.0
