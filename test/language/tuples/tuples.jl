# Tuples and pairs.
check(values...) = println(join(map(repr, values), "  "))
fails(f) = try f(); println("no error") catch e; println(nameof(typeof(e))) end
message(f) = try f(); println("no error") catch e; println(first(split(sprint(showerror, e), '\n'))) end

check((), (1,), (1, "a", 2.0), (1, 2, 3)[end], (1, 2, 3)[2:3], length(()), first((1, 2)), last((1, 2)), reverse((1, 'a', "b")))
# expect: ()  (1,)  (1, "a", 2.0)  3  (2, 3)  0  1  2  ("b", 'a', 1)
check((1, 2) == (1.0, 2), (1, 2) == (1, 2, 3), (1, 2) < (1, 3), (1, 2) < (1, 2, 0), (2, "a") > (1, "b"), (1, 2) <= (1, 2), isequal((NaN,), (NaN,)))
# expect: true  false  true  true  true  true  true
check(isless((1, "b"), (1, "a")), max((1, 2), (1, 3)), hash((1, 2)) == hash((1.0, 2.0)), hash((1, 2)) == hash((2, 1)), 2 in (1, 2))
# expect: false  (1, 3)  true  false  true
check(map(abs, (-1, 2.0, -3)), map(+, (1, 2), (3, 4)), filter(isodd, (1, 2, 3)), sum((1, 2.5)), prod((2, 3)), maximum((1, 5, 2)), extrema((3, 1)))
# expect: (1, 2.0, 3)  (4, 6)  (1, 3)  3.5  6  5  (1, 3)
check(ntuple(i -> i^2, 4), ntuple(identity, Val(3)), ntuple(identity, 0), Tuple([1, 2]), Tuple(x for x in "ab"), tuple(1, 2), collect((1, 2.0)))
# expect: (1, 4, 9, 16)  (1, 2, 3)  ()  (1, 2)  ('a', 'b')  (1, 2)  Real[1, 2.0]
check(any(iseven, (1, 2)), count(isodd, (1, 2, 3)), findfirst(==(2), (1, 2)), argmax((1, 9, 2)), sort((3, 1, 2)), cumsum((1, 2, 3)), Base.tail((1, 2)))
# expect: true  2  2  2  (1, 2, 3)  (1, 3, 6)  (2,)
check(eltype((1, 2)), eltype((1, "a")), typeof((1, "a")), typeof((1, 2, 3, 4)), (1, 2) isa NTuple{2,Int}, Base.setindex((1, 2), 9, 2))
# expect: Int64  Any  Tuple{Int64, String}  NTuple{4, Int64}  true  (1, 9)
check(NTuple{2,Float64}([1, 2]), first((1, 2), 1), collect(Iterators.flatten(([1], [2.0]))), eltype(Vector), Vector[[1], ["a"]])
# expect: (1.0, 2.0)  [1]  Real[1, 2.0]  Any  Vector[[1], ["a"]]
check(sum(Tuple(1:100)), max((1:1000)...), +((1:50)...), Tuple(1:40) == Tuple(1:40), map(x -> 2x, Tuple(1:20))[20], length([(1:500)...]))
# expect: 5050  1000  1275  true  40  500
check(1 => 2, (:a => "b").second, first(1 => 2), (1 => 2)[2], reverse(1 => 'a'), 1 => 2 => 3, (1 => 2) => 3, (1 => 2) == (1.0 => 2), Pair(1, 2))
# expect: 1 => 2  "b"  1  2  'a' => 1  1 => (2 => 3)  (1 => 2) => 3  true  1 => 2
check(sort([2 => 'a', 1 => 'b']), [1 => 2, 3 => 4.5], Pair{Any,Int}(1, 2), [(1, 2), (3.0, 4)], [(1, nothing), (1, 2)])
# expect: [1 => 'b', 2 => 'a']  [1 => 2.0, 3 => 4.5]  Pair{Any, Int64}(1, 2)  Tuple{Real, Int64}[(1, 2), (3.0, 4)]  Tuple{Int64, Any}[(1, nothing), (1, 2)]
check(something(nothing, 2), isnothing(nothing), Some(1), ifelse(true, 1, "a"), (abs ∘ -)(3), 4 |> sqrt, (!isodd)(2), splat(+)((1, 2)))
# expect: 2  true  Some(1)  1  3  2.0  true  3
message(() -> (1, 2)[3]) # expect: BoundsError: attempt to access Tuple{Int64, Int64} at index [3]
fails(() -> something(nothing)) # expect: ArgumentError
