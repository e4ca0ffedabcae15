trace = Any[]
note(x) = (push!(trace, x); x)
report(value) = (println((value, trace)); empty!(trace); nothing)
function all_parts(fails)
    try
        note(:body); fails && error("x"); 1
    catch e
        note(e.msg); 2
    else
        note(:else); 3
    finally
        note(:finally); 4
    end
end
report(all_parts(false)) # expect: (3, Any[:body, :else, :finally])
report(all_parts(true)) # expect: (2, Any[:body, "x", :finally])
function returns()
    x = 1
    try
        try
            return x
        finally
            x = note(2)
        end
    finally
        note(x + 1)
    end
end
report(returns()) # expect: (1, Any[2, 3])
function overrides()
    try
        error("lost")
    finally
        return :finally
    end
end
println(overrides()) # expect: finally
function leaves_loop()
    for i in 1:5
        try
            try
                i == 1 && continue
                i == 2 && throw(i)
                i == 4 && break
                note(i)
            catch
                continue
            finally
                note(-i)
            end
        finally
            note(10i)
        end
    end
end
report(leaves_loop()) # expect: (nothing, Any[-1, 10, -2, 20, 3, -3, 30, -4, 40])
function rethrows()
    try
        try
            throw(:first)
        catch
            try throw(:second) catch end
            for i in 1:1
                try throw(:third) catch; break end
            end
            rethrow()
        end
    catch e
        e
    end
end
println(rethrows()) # expect: first
println(try try throw(1) catch; rethrow(2) end catch e e end) # expect: 2
println(try try throw(1) finally try throw(2) catch end end catch e e end) # expect: 1
println(try try throw(1) finally throw(2) end catch e e end) # expect: 2
println(try try 1 catch; :inner else throw(:else) end catch e e end) # expect: else
println(try rethrow() catch e typeof(e) end) # expect: ErrorException
function keeps_old_value()
    x = 1
    x = try 2 finally note(x) end
    try
        x = 3
        x = error("no")
    catch
    end
    x
end
report(keeps_old_value()) # expect: (3, Any[1])
function undefined_inside()
    local x
    try
        return x
    catch e
        return typeof(e)
    end
end
println(undefined_inside()) # expect: UndefVarError
struct Custom <: Exception
    code::Int
end
println(try throw(Custom(3)) catch e e isa Custom ? e.code : rethrow() end) # expect: 3
forever(n) = forever(n + 1) + 1
println(try forever(0) catch e typeof(e) end) # expect: StackOverflowError
depth(n) = n == 0 ? 0 : 1 + depth(n - 1)
println(depth(5000)) # expect: 5000
println(try 1::String catch e; (e, e.func) end) # expect: (TypeError(:typeassert, "", String, 1), :typeassert)
