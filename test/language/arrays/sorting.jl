# Sorting is stable, and agrees with `isless`.
check(values...) = println(join(map(repr, values), "  "))
fails(f) = try f(); println("no error") catch e; println(nameof(typeof(e))) end

check(sort([3, 1, 2]), sort([3, 1, 2]; rev = true), sort(["b", "a", "C"]), sort([2.0, NaN, -0.0, 0.0, -Inf]), sort([1.0, NaN, 2.0]; rev = true), sort(Int[]))
# expect: [1, 2, 3]  [3, 2, 1]  ["C", "a", "b"]  [-Inf, -0.0, 0.0, 2.0, NaN]  [NaN, 2.0, 1.0]  Int64[]
check(sort(["bb", "a", "cc", "d"]; by = length), sort(["bb", "a", "cc", "d"]; by = length, rev = true), sort([1, 2, 3]; lt = >), sort(Any[2, 1.5]))
# expect: ["a", "d", "bb", "cc"]  ["bb", "cc", "a", "d"]  [3, 2, 1]  Any[1.5, 2]
check(sort([(2, "a"), (1, "b"), (1, "a")]), sort([:b, :a]), sort(['b', 'a']), sort([[2], [1, 5]]), sort([-3, 2]; by = abs), sort(1:3; by = -))
# expect: [(1, "a"), (1, "b"), (2, "a")]  [:a, :b]  ['a', 'b']  [[1, 5], [2]]  [2, -3]  [3, 2, 1]
check(sortperm([30, 10, 20, 10]), sortperm([1, 2, 2]; rev = true), invperm([2, 3, 1]), isperm([1, 1]), partialsort([5, 3, 4], 2), partialsort([5, 3, 4], 1:2; rev = true))
# expect: [2, 4, 3, 1]  [2, 3, 1]  [3, 1, 2]  false  4  [5, 4]
check(issorted([1, 1, 2]), issorted([2, 1]; rev = true), searchsortedfirst([1, 3, 3, 5], 3), searchsortedlast([1, 3, 3, 5], 3), searchsorted([1, 3], 2), insorted(3, [1, 3]))
# expect: true  true  2  3  2:1  true
scrambled(n, m) = [(i * i * 7919 + 13i) % m - m ÷ 2 for i in 1:n]
check(all(sort(scrambled(n, m)) == sort(scrambled(n, m); by = x -> x) for n in (0, 1, 13, 25, 700), m in (3, 1000, 2^40)))
# expect: true
check(issorted(sort([typemin(Int); scrambled(5000, 10^9); typemax(Int)])), issorted(sort(map(x -> x / 7, scrambled(5000, 10^6)))))
# expect: true  true
check(sort([map(x -> x / 3, scrambled(40, 9)); NaN; -0.0; -NaN; -Inf]; rev = true)[[1, 2, 3, 43, 44]], issorted(sort([2^(i % 63) + i for i in 1:3000])))
# expect: [NaN, NaN, 0.6666666666666666, -1.3333333333333333, -Inf]  true
check((s = sort(collect(enumerate(scrambled(500, 11))); by = last); issorted(map(reverse, s)))) # expect: true
check((v = collect(100:-1:1); try sort!(v; lt = (a, b) -> a == 3 && b == 51 ? error() : a < b) catch end; sort(v) == 1:100))
# expect: true
fails(() -> sort([1, "a"])) # expect: MethodError
