# Values that change type as a loop runs, and cross between compiled and interpreted code.
function drift(n)
    x = 0
    for i in 1:n
        x = i % 3 == 0 ? x / 2 : i % 3 == 1 ? round(Int, x) + i : x
    end
    return x
end
println(drift(0), " ", drift(10), " ", drift(12)) # expect: 0 14 7.0

@noinline find(v, t) = (for (i, x) in enumerate(v); x == t && return (i, x); end; nothing)
@noinline describe(r) = r === nothing ? "none" : "$(r[2]) at $(r[1])"
println(describe(find(Any[1, "a", 2.5], 2.5)), ", ", describe(find([1, 2], 3))) # expect: 2.5 at 3, none

function wander(n)
    x = nothing
    for i in 1:n
        x = (1, 2.5, "s", :y, 'c', (i, x), [i])[i % 7 + 1]
    end
    return x
end
println([wander(n) for n in 0:7]) # expect: Any[nothing, 2.5, "s", :y, 'c', (5, 'c'), [6], 1]

function nest(n)
    x = 1
    for _ in 1:n
        x = (x,)
    end
    return x
end
println(nest(4)) # expect: ((((1,),),),)
grow(x, n) = n == 0 ? x : grow((x, n), n - 1)
println(grow(0, 9)) # expect: (((((((((0, 9), 8), 7), 6), 5), 4), 3), 2), 1)

function perhaps(n)
    for i in 1:n
        local y
        i % 2 == 0 && (y = i > 2 ? 1.5 : i)
        print(try y catch e; typeof(e) end, ";")
    end
    println()
end
perhaps(4) # expect: UndefVarError;2;UndefVarError;1.5;

mutable struct Link
    value::Int
    next::Union{Nothing,Link}
end
function total(link)
    sum = 0
    while !isnothing(link)
        sum += link.value
        link = link.next
    end
    return sum
end
println(total(Link(1, Link(2, Link(4, nothing)))), " ", total(nothing)) # expect: 7 0
second(link) = link.next.value
println(try second(Link(1, nothing)) catch e; typeof(e) end) # expect: FieldError

@noinline wide(a, b, c, d, e, f, g, h, i, j, k, l, m, n) = (n, m, a + b + c + d + e + f + g + h + i + j + k + l)
callwide(n) = (t = (0, 0, 0); for i in 1:n; t = wide(i, 2, 3, 4, 5, 6.5, 7, 8, 9, 10, 11, 0x0c, 'm', true); end; t)
println(callwide(3), " ", callwide(5000)) # expect: (true, 'm', 80.5) (true, 'm', 5077.5)

same(a, b) = [x === y for x in a for y in b]
println(count(same(Any[1, 1.0, (1, "a"), NaN, -0.0, Int], Any[1, (1, "a"), NaN, 0.0, Int, 0x01]))) # expect: 4

iseven2(n) = n == 0 ? true : isodd2(n - 1)
isodd2(n) = n == 0 ? 0.5 : iseven2(n - 1)
println(iseven2(10), " ", iseven2(20001)) # expect: true 0.5

struct Tree
    weight::Int
    children::Vector{Tree}
end
height(t) = 1 + maximum([height(c) for c in t.children]; init = 0)
tree(n) = Tree(n, [tree(i) for i in 1:n-1])
println(height(tree(12))) # expect: 12
