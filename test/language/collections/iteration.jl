# Generators, reductions and searches.
check(values...) = println(join(map(repr, values), "  "))
fails(f) = try f(); println("no error") catch e; println(nameof(typeof(e))) end

check([x for x in 1:0], [x / 2 for x in 1:0], [x > 1 ? 1.5 : 1 for x in 1:2], [x > 1 ? nothing : x for x in 1:2], map(string, Int[]), [x for x in Any[1, 2]])
# expect: Int64[]  Float64[]  Real[1, 1.5]  Union{Nothing, Int64}[1, nothing]  String[]  [1, 2]
check(map(+, [1, 2], [3, 4]), map(Float64, [1]), [c for c in "ab"], collect(Float64, 1:2), [x for x in 1:5 if x > 9], [(x, x > 1 ? "a" : 1) for x in 1:2])
# expect: [4, 6]  [1.0]  ['a', 'b']  [1.0, 2.0]  Int64[]  Tuple{Int64, Any}[(1, 1), (2, "a")]
check(collect(enumerate("ab")), collect(zip(1:3, "ab")), collect(zip([1], [2.0], (3,))), collect(pairs([5, 6])), length(zip(1:3, 1:2)), collect(enumerate(Any[1])))
# expect: [(1, 'a'), (2, 'b')]  [(1, 'a'), (2, 'b')]  [(1, 2.0, 3)]  [1 => 5, 2 => 6]  2  Tuple{Int64, Any}[(1, 1)]
check(sum([1, 2]), sum(Int[]), sum(Float64[]), sum(abs2, [1, 2]), sum(x for x in 1:4 if x > 9), sum([0xff, 0xff]), sum([true, true]), sum(x -> 2x, Int[]; init = 0))
# expect: 3  0  0.0  5  0  0x00000000000001fe  2  0
check(prod(Int[]), prod(["a", "b"]), maximum([1, 3, 2]), minimum(abs, [-3, 2]), maximum(["a", "b"]), maximum([1.0, NaN]), maximum(Int[]; init = 0), extrema(x -> -x, 1:3))
# expect: 1  "ab"  3  2  "b"  NaN  0  (-3, -1)
check(maximum([fill(-0.0, 40); 0.0]), minimum([fill(0.0, 40); -0.0]), minimum([collect(1.0:40.0); NaN; 0.0]), sum([[1, 2], [3, 4]]))
# expect: 0.0  -0.0  NaN  [4, 6]
check(reduce(+, 1:4), reduce(max, [1, 5]; init = 9), foldl(-, 1:4), foldr(-, 1:4), foldl(=>, 1:3), mapreduce(x -> x^2, +, 1:3), reduce(*, ["a", "b"]), mapreduce(*, +, [1, 2], [3, 4]))
# expect: 10  9  -8  -2  (1 => 2) => 3  14  "ab"  11
check(count(isodd, 1:5), count([true, false]), any(>(2), [1, 3]), all(isodd, Int[]), any([false]), all(x > 0 for x in 1:3), allequal([1, 1]), allunique([1, 2, 1]))
# expect: 3  1  true  true  false  true  true  false
check(cumsum([1, 2, 3]), cumprod([1, 2, 3]), accumulate(max, [1, 3, 2]), accumulate(+, [1, 2]; init = 10), cumsum(Int[]), cumsum([true, true]), cumsum(1:3))
# expect: [1, 3, 6]  [1, 2, 6]  [1, 3, 3]  [11, 13]  Int64[]  [1, 2]  [1, 3, 6]
check(findfirst(iseven, [1, 2, 4]), findlast(iseven, [1, 2, 4]), findfirst(iseven, [1]), findnext(isodd, [1, 2, 3], 2), findall(isodd, [1, 2, 3]), findall([false, true]))
# expect: 2  3  nothing  3  [1, 3]  [2]
check(findmax([1, 3, 3]), findmin([2.0, 1.0]), argmax([1, 3, 3]), argmin([1.0, NaN]), argmax(abs, [-5, 2]), findmax(length, ["a", "bb"]), indexin([2, 9], [1, 2]))
# expect: (3, 2)  (1.0, 2)  2  2  -5  (2, 2)  Union{Nothing, Int64}[2, nothing]
check(unique([1, 2, 1]), unique(abs, [1, -1, 2]), unique("abca"), unique!([1, 1]), unique(x % 2 for x in 1:4), first(x for x in 3:9 if iseven(x)), isempty(x for x in 1:0))
# expect: [1, 2]  [1, 2]  ['a', 'b', 'c']  [1]  [1, 0]  4  true
check(collect(Iterators.take(Iterators.countfrom(5), 2)), collect(Iterators.drop(1:4, 2)), collect(Iterators.flatten([[1], [2, 3]])), collect(Iterators.product(1:2, "ab")))
# expect: [5, 6]  [3, 4]  [1, 2, 3]  [(1, 'a') (1, 'b'); (2, 'a') (2, 'b')]
check(map(collect, Iterators.partition(1:5, 2)), collect(Iterators.reverse([1, 2])), first(Iterators.cycle([1, 2]), 3), collect(Iterators.takewhile(<(3), 1:9)))
# expect: [[1, 2], [3, 4], [5]]  [2, 1]  [1, 2, 1]  [1, 2]
foreach(println, (1, "two"))
# expect: 1
# expect: two
struct Countdown
    from::Int
end
Base.iterate(c::Countdown, state = c.from) = state < 1 ? nothing : (state, state - 1)
Base.length(c::Countdown) = c.from
check(collect(Countdown(2)), [2x for x in Countdown(2)], sum(Countdown(3)), 2 in Countdown(3), maximum(Countdown(3)), join(Countdown(3), "-"), first(Countdown(3)))
# expect: Any[2, 1]  [4, 2]  6  true  3  "3-2-1"  3
Base.eltype(::Type{Countdown}) = Int
check(collect(Countdown(2)), collect(zip(Countdown(2), 1:5)), sort(collect(Set(Countdown(2)))))
# expect: [2, 1]  [(2, 1), (1, 2)]  [1, 2]
fails(() -> maximum(Int[])) # expect: ArgumentError
fails(() -> sum(x -> 2x, Int[])) # expect: ArgumentError
fails(() -> sum([])) # expect: MethodError
fails(() -> only([1, 2])) # expect: ArgumentError
fails(() -> count([1])) # expect: TypeError
fails(() -> any(x -> 1, [1])) # expect: TypeError
