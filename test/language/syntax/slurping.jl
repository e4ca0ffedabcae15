function ends(values)
    a, middle..., z = values
    return (a, middle, z)
end
println(ends([1, 2, 3, 4]), ends((1, 2.0, "c")), ends("héllo"), ends(1:2), ends(x for x in 1:3))
# expect: (1, [2, 3], 4)(1, (2.0,), "c")('h', "éll", 'o')(1, Int64[], 2)(1, [2], 3)
most..., y, z = [1, 2, 3]
println(most, y, z) # expect: [1]23
println(try ends([1]) catch e; typeof(e) end) # expect: ArgumentError
