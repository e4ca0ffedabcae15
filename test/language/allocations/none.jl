# modes: all
# ../test_measuring.py also runs this with the default options, if the build has the JIT.
# Warm, type-stable code allocates nothing, however few times it has run.

struct Point
    x::Float64
    y::Float64
end
struct Named
    name::String
    at::Point
end
mutable struct Counter
    total::Float64
end
abstract type Shape end
struct Circle <: Shape
    radius::Float64
end
Base.:+(a::Point, b::Point) = Point(a.x + b.x, a.y + b.y)

@noinline far(x) = x * 2.5
@noinline pair(x) = (x + 0.5, x * 1000)
@noinline moved(n::Named) = Named(n.name, n.at + n.at)
@noinline maybe(x) = x > 0 ? x * 1.5 : nothing
@noinline scaled(x; by = 2.0, plus = 0.0) = x * by + plus
@noinline spread(xs::Vararg{Float64,N}) where {N} = +(xs...)
@noinline apply(f, x) = f(x)
fib(n) = n < 2 ? 1.0 : fib(n - 1) + fib(n - 2)
area(c::Circle) = pi * c.radius^2

function looped(n)
    total = 0.0
    for i in 1:n
        total += far(i)
    end
    return total
end

function guarded(x)
    try
        return far(x)
    finally
        far(x)
    end
end

function fresh_data()
    numbers = [Float64(mod(7919i, 101)) for i in 1:100]
    return (numbers, sizehint!(Float64[], 100), Dict(i => 1.5i for i in 1:50), "one twö three", zeros(5, 5))
end

const NUMBERS, ROOMY, TABLE, TEXT, GRID = fresh_data()
const COUNTER = Counter(0.0)
const SEEN = Set([1000, 2000])
const FEW = [3.5, 1.5, 2.5]

function check(name, f::F, x) where {F}
    f(x)
    bytes = @allocated COUNTER.total += f(x)
    bytes == 0 || println(name, " allocates ", bytes)
end

check("arithmetic", x -> x * x + 1.5, 2.5)
check("call", x -> far(far(x)), 2.5)
check("tuple", x -> sum(pair(x)), 2.5)
check("destructuring", x -> ((a, b) = pair(x); a - b), 2.5)
check("struct", x -> (Point(x, x) + Point(1.0, x)).y, 2.5)
check("struct with a reference", x -> moved(Named(TEXT, Point(x, x))).at.x, 2.5)
check("union", x -> something(maybe(x), 0.0), 2.5)
check("keywords", x -> scaled(x; plus = x) + scaled(x), 2.5)
check("variable arguments", x -> spread(x, 2x, 3x), 2.5)
check("closure", x -> apply(y -> x + y, x), 2.5)
check("recursion", fib, 10)
check("method", x -> area(Circle(x)), 2.5)
check("short loop", looped, 3)
check("long loop", looped, 300_000)
check("finally", guarded, 2.5)
check("local Ref", x -> (r = Ref(x); r[] += 1; r[]), 2.5)
check("push!", x -> (push!(ROOMY, x); pop!(ROOMY)), 2.5)
check("sum", sum, NUMBERS)
check("sum of a function", v -> sum(abs2, v), NUMBERS)
check("generator", v -> sum(2x for x in v if x > 3), NUMBERS)
check("extrema", v -> maximum(v) - minimum(v) + extrema(v)[1] + argmax(v), NUMBERS)
check("mapreduce", v -> mapreduce(sqrt, +, v) + foldl(-, v) + prod(FEW), NUMBERS)
check("search", v -> findfirst(>(50), v) + count(>(3), v) + any(isnan, v) + (7.0 in v), NUMBERS)
check("view", v -> sum(view(v, 2:50)), NUMBERS)
check("zip", v -> sum(i * a * b for (i, (a, b)) in enumerate(zip(v, v))), NUMBERS)
check("sort!", v -> (reverse!(v); sort!(v)[1]), FEW)
check("sort! with keywords", v -> sort!(v; by = abs, rev = true)[1], FEW)
check("searchsorted", v -> searchsortedfirst(v, 2.0) + issorted(v), FEW)
check("in place", v -> (fill!(GRID, 1.5); copyto!(v, v); map!(abs, v, v); GRID[2, 3]), NUMBERS)
check("Dict", k -> (TABLE[k] += 1.0; get(TABLE, 5000, 0.5) + haskey(TABLE, k)), 7)
check("Dict iteration", d -> sum(values(d)) + sum(k * v for (k, v) in d), TABLE)
check("Set", k -> (push!(SEEN, k); k in SEEN), 2000)
check("characters", s -> length(s) + count(isspace, s) + sum(Int, s), TEXT)
check("text search", s -> startswith(s, "one") + occursin("three", s) + findfirst('t', s), TEXT)
check("SubString", s -> length(strip(SubString(s, 1, 4))) + (s == "two") + hash(s) % 2, TEXT)
check("parse", s -> parse(Int, s) + parse(Float64, s), "12345")
check("ranges", n -> sum(1:2:n) + length(0.0:0.5:n) + sum(range(0, 1; length = n)), 1000)
check("mathematics", x -> sin(x) + exp(x) + x^x + round(x; digits = 1) + gcd(1200, 5000) + rand(), 2.5)
check("tuple functions", x -> sum(map(far, ntuple(i -> i * x, 3))), 2.5)
check("Val", x -> sum(ntuple(i -> i * x, Val(5))), 2.5)
check("evalpoly", x -> evalpoly(x, (1.0, 2.0, 3.0)), 2.5)
check("sort! of a descending vector", v -> sort!(reverse!(v))[1], collect(1.0:1000.0))
check("cumsum!", v -> cumsum!(v, v)[end], [1.5, 2.5])
check("cumsum! of integers", v -> cumsum!(v, v)[end], [1000, 2000])
check("empty!", k -> (empty!(SEEN); push!(SEEN, k); length(SEEN)), 2000)
check("ccall", x -> ccall(:labs, Clong, (Clong,), x) + time_ns() % 2, -5000)
println("checked") # expect: checked
