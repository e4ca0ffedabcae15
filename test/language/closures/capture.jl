function counter()
    n = 0
    return () -> (n += 1), () -> n
end
bump, look = counter()
bump(); bump()
println((look(), counter()[2]())) # expect: (2, 0)
function later()
    x = 1
    f = () -> x
    x = 2
    f()
end
println(later()) # expect: 2
function before_assignment()
    f = () -> y
    early = try f() catch e e.var end
    y = 3
    early, f()
end
println(before_assignment()) # expect: (:y, 3)
function in_loops()
    each, shared, body = [], [], []
    k = 0
    for i in 1:3
        k = i
        j = 2i
        push!(each, () -> i); push!(shared, () -> k); push!(body, () -> j)
    end
    while k > 1
        k -= 1
        m = k
        push!(body, () -> m)
    end
    return map(fs -> [f() for f in fs], (each, shared, body))
end
println(in_loops()) # expect: ([1, 2, 3], [1, 1, 1], [2, 4, 6, 2, 1])
function parameter(r)
    r < 0 && (r = -r)
    return x -> x * r
end
println(parameter(-2)(4)) # expect: 8
function changed_parameter(r)
    add!(x) = (r += x)
    add!(1); add!(2)
    r
end
println(changed_parameter(1)) # expect: 4
curried(a) = b -> c -> (a += 1; a + b + c)
add = curried(1)(10)
println((add(100), add(100))) # expect: (112, 113)
function one_branch(flag)
    if flag
        x = 1
    end
    f = () -> flag ? x : 0
    f()
end
println((one_branch(true), one_branch(false))) # expect: (1, 0)
function typed_capture()
    total::Float64 = 0
    foreach(i -> total += i, 1:3)
    foreach(i -> total = i, 1:3)
    total
end
println(typed_capture()) # expect: 3.0
function with_do(v)
    found = 0
    squares = map(v) do x
        x == 2 && return 0
        found += 1
        x^2
    end
    sums = map(zip(v, v)) do (a, b); a + b end
    squares, found, sums
end
println(with_do([1, 2, 3])) # expect: ([1, 0, 9], 2, [2, 4, 6])
let calls = 0
    global next_id() = (calls += 1)
end
println((next_id(), next_id())) # expect: (1, 2)
for (T, label) in ((Int, "int"), (String, "string"))
    global describe(::T) = label
end
println((describe(1), describe(""))) # expect: ("int", "string")
statics(v::Vector{T}) where {T} = map(x -> T(2x), v), (y::T) -> y
println(statics([1.0])[1]) # expect: [2.0]
println((statics([1])[2](3), try statics([1])[2](3.0) catch e typeof(e) end)) # expect: (3, MethodError)
