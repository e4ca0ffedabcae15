# Collecting an iterator needs its length, unless it says that it has none.
attempt(f) = try f() catch e; typeof(e) end
abstract type Three end
Base.iterate(::Three, i = 1) = i > 3 ? nothing : (i, i + 1)
struct Silent <: Three end
struct ByType <: Three end
struct ByValue <: Three end
Base.IteratorSize(::Type{ByType}) = Base.SizeUnknown()
Base.IteratorSize(::ByValue) = Base.SizeUnknown()

println(attempt(() -> collect(Silent())), " ", attempt(() -> [x for x in Silent()]), " ", sum(Silent()))
# expect: MethodError MethodError 6
println(collect(ByType()), collect(ByValue()), [x for x in Silent() if true])
# expect: Any[1, 2, 3]Any[1, 2, 3][1, 2, 3]
println(collect(Iterators.take(ByType(), 2)), collect(zip(ByType(), 1:2)))
# expect: Any[1, 2]Tuple{Any, Int64}[(1, 1), (2, 2)]

# Elements that outgrow the type of those before them, from each kind of source.
widening(x) = x == 2 ? 2.5 : x == 4 ? nothing : x
println(map(widening, 1:5), map(widening, [1 2; 3 4]), map(widening, 1:3:7), map(widening, 3))
# expect: Union{Nothing, Real}[1, 2.5, 3, nothing, 5]Union{Nothing, Real}[1 2.5; 3 nothing]Union{Nothing, Int64}[1, nothing, 7]3
println(setdiff([1, 2], [2.0]), setdiff(Set([1, 2]), [2.0]), [1 2] + [0.5 1], Int[] - Float64[])
# expect: [1.0]Set([1])[1.5 3.0]Float64[]
