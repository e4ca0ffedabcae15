a = 1; b = 2; v = [10, 20, 30, 40]
println(([a, b], [a -b], [a - b], [a-b], [a, -b], [a (b)], [a +b -1], [:a :b])) # expect: ([1, 2], [1 -2], [-1], [-1], [1, -2], [1 2], [1 2 -1], [:a :b])
println(([1 2; 3 4], [1; 2], [v; 5], [1:2; 7], [v v], [a;], [])) # expect: ([1 2; 3 4], [1, 2], [10, 20, 30, 40, 5], [1, 2, 7], [10 10; 20 20; 30 30; 40 40], [1], Any[])
m = [1 2 3
     4 5 6]
println((m, m[2, end], m[end, 1], m[end], m[begin, begin+1], m[:, 2], m[1, :])) # expect: ([1 2 3; 4 5 6], 6, 4, 6, 2, [2, 5], [1, 2, 3])
column = [1
          2]
list = [
    1,
    2,
]
single = [
    1
]
println((column, list, single)) # expect: ([1, 2], [1, 2], [1])
println((Float64[], Float64[1, 2], Float64[1 2; 3 4], Any[1 2], Float64[1; 2], [1, 2.5], [v...; 1], [0, v...])) # expect: (Float64[], [1.0, 2.0], [1.0 2.0; 3.0 4.0], Any[1 2], [1.0, 2.0], [1.0, 2.5], [10, 20, 30, 40, 1], [0, 10, 20, 30, 40])
println((v[end], v[end-1], v[begin], v[2:end], v[end÷2], v[min(end, 9)], v[[1, end]], v[end:-1:3])) # expect: (40, 30, 10, [20, 30, 40], 20, 40, [10, 40], [40, 30])
println(v[[2, 3][end]] + v[end - [1, 2][end]]) # expect: 50
println([x^2 for x in 1:4 if x != 2]) # expect: [1, 9, 16]
println([(i, j) for i in 1:2, j in 1:2]) # expect: [(1, 1) (1, 2); (2, 1) (2, 2)]
println([10i + j for i in 1:3 for j in 1:i if i + j != 4]) # expect: [11, 21, 32, 33]
println([i + j for i in 1:2, j in 1:2 if i != j]) # expect: [3, 3]
println(Float64[x for x = 1:2]) # expect: [1.0, 2.0]
println([a * b for (a, b) in zip(1:2, 3:4)]) # expect: [3, 8]
println([[j for j in 1:i] for i ∈ 1:2]) # expect: [[1], [1, 2]]
println(sum(x for x in v if x > 10)) # expect: 90
println((sum(x * y for x in 1:2, y in 1:2), sum(x for x in 1:0; init = 7))) # expect: (9, 7)
println(Dict(x => x^2 for x in 2:2)) # expect: Dict(2 => 4)
long = [x + 1
        for x in 1:3
        if x > 1]
println(long) # expect: [3, 4]
println([if x > 1 "a" else "b" end for x in 1:2]) # expect: ["b", "a"]
println([x > 1 ? -x : x for x in 1:2]) # expect: [1, -2]
v[end] += 1; v[1:2] = [0, 0]; m[end, end] *= 2
println((v, m)) # expect: ([0, 0, 30, 41], [1 2 3; 4 5 12])
