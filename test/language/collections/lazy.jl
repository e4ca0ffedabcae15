a, b, others... = Iterators.countfrom()
println(a, b, first(others, 2))
# expect: 12[3, 4]
println(first(Iterators.partition(Iterators.countfrom(), 2)))
# expect: [1, 2]
println(collect(Iterators.partition((1, 2, 3), 2)), collect(Iterators.partition("héa", 2)))
# expect: [[1, 2], [3]]SubString{String}["hé", "a"]
head, remainder = Iterators.peel([1, 2, 3])
println(head, collect(remainder), Iterators.peel(()), last(zip(1:2, 3:9)), float(1:2))
# expect: 1[2, 3]nothing(2, 4)1.0:1.0:2.0
println([v for (_, v) in pairs([1 2])], [1, 2, 3] |> filter(isodd), filter(≈(1), [1.0, 2.0]), +[1])
# expect: [1 2][1, 3][1.0][1]
println(copy!(Dict(1 => 1), Dict(2 => 2)), copy!(Set([1]), Set([2])), keepat!([1, 2], 2))
# expect: Dict(2 => 2)Set([2])[2]
