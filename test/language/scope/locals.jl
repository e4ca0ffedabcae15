failure(f) = try f() catch e typeof(e) end
x = "global"
shadow() = (x = "local"; x)
println((shadow(), x)) # expect: ("local", "global")
set() = (global x = "set")
println((set(), x)) # expect: ("set", "set")
function read_before_assignment()
    y = x
    x = 1
end
println(failure(read_before_assignment)) # expect: UndefVarError
function inner_scopes()
    a = 1
    for i in 1:2
        a += i
        b = i
    end
    let a = a + 1, c = a
        a += c
    end
    for a in 1:9 end
    for i in 1:1
        local a = 50
    end
    if true
        d = 4
    end
    return a, d, failure(() -> b)
end
println(inner_scopes()) # expect: (4, 4, UndefVarError)
function fresh_each_pass()
    for i in 1:2
        i == 2 && return kept
        kept = 1
    end
end
println(failure(fresh_each_pass)) # expect: UndefVarError
function assigned_later_outside()
    for i in 1:2
        last = i
    end
    result = last
    last = 0
    return result
end
println(assigned_later_outside()) # expect: 2
function in_try()
    try
        inside = 1
    catch
    end
    inside
end
println(failure(in_try)) # expect: UndefVarError
function maybe(flag)
    flag && (value = 1)
    value
    :read
end
println((maybe(true), failure(() -> maybe(false)))) # expect: (:read, UndefVarError)
function typed()
    n::Float64 = 1
    local m::Int
    m = 2.0
    given = (n = 5)
    n += 1
    return n, m, given, failure(() -> (m = 1.5))
end
println(typed()) # expect: (6.0, 2, 5, InexactError)
limit::Float64 = 1
raise() = (global limit += 1)
println((raise(), limit, failure(() -> (global limit = "a")))) # expect: (2.0, 2.0, MethodError)
let x = 1, y
    y = x + 1
    println((x, y)) # expect: (1, 2)
end
let x = x
    x *= "!"
    println(x) # expect: set!
end
println(x) # expect: set
begin
    local hidden = 1
    visible = hidden + 1
end
println((visible, failure(() -> hidden))) # expect: (2, UndefVarError)
let sum = 2, length = 3, iterate = 4, getindex = 5, string = 6, convert = 7
    println("$([sum + i for i in 1:length][end])") # expect: 5
end
