# A new definition reaches compiled callers, but not code that is already running.
rate() = 1
function accumulate_rates(n)
    sum = 0
    for _ in 1:n
        sum += rate()
    end
    return sum
end
outer() = accumulate_rates(100_000)
println(outer()) # expect: 100000
rate() = 0.5
println(outer()) # expect: 50000.0

kind(x) = :any
kinds(v) = (r = Symbol[]; for x in v; push!(r, kind(x)); end; r)
println(kinds([1]), kinds(Any[1, "a"])) # expect: [:any][:any, :any]
kind(x::Int) = :int
println(kinds([1]), kinds(Any[1, "a"])) # expect: [:int][:int, :any]

attempt() = (for _ in 1:2; try return later(1) catch e; return typeof(e) end; end)
println(attempt()) # expect: UndefVarError
later(x::String) = 1
println(attempt()) # expect: MethodError
later(x::Int) = 2
println(attempt()) # expect: 2

const LIMIT = 3
limited() = (s = 0; for i in 1:LIMIT; s += i; end; s)
println(limited()) # expect: 6
const LIMIT = 4
println(limited()) # expect: 10

function while_running()
    seen = Any[]
    for i in 1:3
        inside = include_string(Main, "rate() = $i; rate()")
        push!(seen, (inside, rate()))
    end
    return seen
end
println(while_running(), " ", rate()) # expect: Any[(1, 0.5), (2, 0.5), (3, 0.5)] 0.5

abstract type Shape end
struct Square <: Shape
    side::Int
end
area(s::Square) = s.side^2
area(s::Shape) = -1
areas(shapes) = (sum = 0; for s in shapes; sum += area(s); end; sum)
println(areas(Shape[Square(2)])) # expect: 4
struct Blob <: Shape end
println(areas(Shape[Square(2), Blob()])) # expect: 3
area(::Blob) = 0.25
println(areas(Shape[Square(2), Blob()])) # expect: 4.25

old = Square(3)
struct Square <: Shape
    side::Int
end
println(old isa Square) # expect: true

go = Channel{Int}(1)
task = Threads.@spawn (take!(go); outer())
rate() = 7
put!(go, 1)
println(fetch(task), " ", outer()) # expect: 300000 700000

define() = include_string(Main, "successor(x::Int) = x + 1")
defined = define()
println(defined(1)) # expect: 2
