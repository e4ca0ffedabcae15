# Dictionaries and sets. Nothing here depends on their order.
check(values...) = println(join(map(repr, values), "  "))
fails(f) = try f(); println("no error") catch e; println(nameof(typeof(e))) end
message(f) = try f(); println("no error") catch e; println(first(split(sprint(showerror, e), '\n'))) end

check(Dict(), Dict(1 => "a"), Dict{String,Int}(), Dict([(1, 2)]), Dict(zip("a", [1])), Dict(x => x / 2 for x in 1:1), Dict(x => 1 for x in 1:0), Dict{Any,Any}(1 => 2))
# expect: Dict{Any, Any}()  Dict(1 => "a")  Dict{String, Int64}()  Dict(1 => 2)  Dict('a' => 1)  Dict(1 => 0.5)  Dict{Int64, Int64}()  Dict{Any, Any}(1 => 2)
check(typeof(Dict(1 => 2, 2 => 2.5)), typeof(Dict("a" => 1, "b" => "c")), typeof(Dict(1 => [1], 2 => [])), typeof(Dict(1 => nothing, 2 => 1)), Dict(:a => [1.0]), Dict(1 => true))
# expect: Dict{Int64, Real}  Dict{String, Any}  Dict{Int64, Vector}  Dict{Int64, Union{Nothing, Int64}}  Dict(:a => [1.0])  Dict{Int64, Bool}(1 => 1)
d = Dict("a" => 1, "b" => 2)
check(d["a"], get(d, "z", 0), get(() -> 5, d, "z"), haskey(d, "b"), haskey(d, 1), d[SubString("ab", 1, 1)], "a" in keys(d), ("a" => 1) in d, 2 in values(d), length(d))
# expect: 1  0  5  true  false  1  true  true  true  2
check(get!(d, "c", 3), get!(d, "c", 9), get!(() -> 4, d, "d"), pop!(d, "d"), pop!(d, "d", nothing), sort(collect(delete!(d, "c"))), sort(collect(keys(d))), sum(values(d)))
# expect: 3  3  4  4  nothing  ["a" => 1, "b" => 2]  ["a", "b"]  3
check(keytype(d), valtype(d), eltype(d), d == Dict("b" => 2.0, "a" => 1), hash(d) == hash(copy(d)), filter(p -> p.second > 1, d), findmax(d), argmin(d), findall(==(2), d))
# expect: String  Int64  Pair{String, Int64}  true  true  Dict("b" => 2)  (2, "b")  "a"  ["b"]
check(sort(collect(merge(d, Dict("a" => 0.5)))), sort(collect(mergewith(+, d, d))), sort(collect(d); by = last, rev = true), count(p -> p[2] > 0, d), maximum(values(d)))
# expect: ["a" => 0.5, "b" => 2.0]  ["a" => 2, "b" => 4]  ["b" => 2, "a" => 1]  2  2
check(keys(Dict(1 => 2)), values(Dict(1 => 2)), empty(d), isempty(empty!(copy(d))), push!(Dict{Int,Int}(), 1 => 2), first(Dict(1 => 2)), pop!(Dict(1 => 2)))
# expect: [1]  [2]  Dict{String, Int64}()  true  Dict(1 => 2)  1 => 2  1 => 2
check(Dict(1 => 'a')[1.0], Dict([1, 2] => 3)[1:2], Dict((1, "a") => 2)[(1, "a")], Dict((1, 2) => 3)[1, 2], Dict(NaN => 1)[NaN], haskey(Dict(0.0 => 1), -0.0), Dict(nothing => 1)[nothing])
# expect: 'a'  3  2  3  1  false  1
memo = Dict{Int,Int}()
fib(n) = get!(() -> n < 2 ? n : fib(n - 1) + fib(n - 2), memo, n)
check(fib(80), length(memo)) # expect: 23416728348467685  81
function churn()
    table, present = Dict{Int,Int}(), zeros(Int, 200)
    state = 1
    for i in 1:4000
        state = state * 48271 % 2147483647
        key = state % 200 + 1
        state ÷ 200 % 2 == 0 ? (table[key] = present[key] = i) : (delete!(table, key); present[key] = 0)
    end
    return sort(collect(table)) == [key => value for (key, value) in enumerate(present) if value != 0]
end
check(churn()) # expect: true
struct Point
    x::Int
    name::String
end
mutable struct Node
    id::Int
end
check(Point(1, "a" * "b") in Set([Point(1, "ab")]), Node(1) in Set([Node(1)]), (n = Node(1); IdDict(n => 2)[n]), deepcopy(Dict(1 => [Node(2)])))
# expect: true  false  2  Dict{Int64, Vector{Node}}(1 => [Node(2)])
Base.:(==)(a::Node, b::Node) = a.id == b.id
Base.hash(n::Node, h::UInt) = hash(n.id, h)
check(Node(1) in Set([Node(1)]), length(unique([Node(1), Node(1)])), Node(1) != Node(2))
# expect: true  1  true
s = Set([1, 2, 3])
ordered(set) = sort(collect(set))
check(Set(), Set{Int}(), Set([1]), Set("a"), Set(Any[1]), Set(x / 2 for x in 1:1), Set([(1, 2)]), Set([0x01]), length(s), 2 in s, 2.0 ∈ s, 5 ∉ s, s == Set(3:-1:1))
# expect: Set{Any}()  Set{Int64}()  Set([1])  Set(['a'])  Set(Any[1])  Set([0.5])  Set([(1, 2)])  Set(UInt8[0x01])  3  true  true  true  true
check(ordered(union(s, [4])), ordered(s ∩ Set([2, 9])), ordered(setdiff(s, 1:2)), ordered(symdiff(s, Set([3, 4]))), Set([1]) ⊆ s, issubset([9], s), isdisjoint(s, [9]))
# expect: [1, 2, 3, 4]  [2]  [3]  [1, 2, 4]  true  false  true
check(ordered(symdiff!(copy(s), [3, 4])), s ⊋ Set([1]), s ⊉ [1]) # expect: [1, 2, 4]  true  false
check(union([3, 1], [1, 2]), intersect([3, 1, 3], [3]), setdiff([1, 2, 1, 3], [2]), setdiff(1:4, [2]), intersect("abc", "cb"), issetequal([1, 2], [2, 1, 1]), union([1], [2.5]))
# expect: [3, 1, 2]  [3]  [1, 3]  [1, 3, 4]  ['b', 'c']  true  [1.0, 2.5]
check(ordered(push!(copy(s), 4, 5)), ordered(delete!(copy(s), 1)), pop!(Set([7])), pop!(copy(s), 2), filter(iseven, s), sum(s), ordered(union!(Set([1]), [2], [3])), ordered(setdiff!(copy(s), [1])))
# expect: [1, 2, 3, 4, 5]  [2, 3]  7  2  Set([2])  6  [1, 2, 3]  [2, 3]
message(() -> d["zz"]) # expect: KeyError: key "zz" not found
message(() -> pop!(Set([1]), 2)) # expect: KeyError: key 2 not found
fails(() -> setindex!(d, "x", "a")) # expect: MethodError
fails(() -> setindex!(Dict{Int,Int}(), 1, 1.5)) # expect: InexactError
fails(() -> "a" in d) # expect: ErrorException
fails(() -> map(identity, s)) # expect: ErrorException
fails(() -> pop!(Set{Int}())) # expect: ArgumentError
