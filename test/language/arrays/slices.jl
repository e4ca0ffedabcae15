# Slices, views and reductions along a dimension, against what indexing one element at a time gives.
fails(f) = try f(); "no error" catch e; nameof(typeof(e)) end
const cube = reshape(collect(1:60), 3, 4, 5)
choices(n) = Any[2, :, 2:n, n:-2:1, [n, 1, 1], 2:1]
positions(index, n) = index isa Colon ? (1:n) : index

function agrees(i, j, k)
    wanted = Int[cube[a, b, c] for c in positions(k, 5) for b in positions(j, 4) for a in positions(i, 3)]
    part = view(cube, i, j, k)
    return vec(copy(part)) == wanted && sum(part) == sum(wanted)
end
println(all(agrees(i, choices(4)[mod1(n + m, 6)], k) for (n, i) in enumerate(choices(3))
            for (m, k) in enumerate(choices(5)) if m in (2, 5))) # expect: true

grid = cube[:, :, 1]
grid[2:3, 1:2] = view(grid, 1:2, 1:2)
block = view(grid, [3, 1], 2:4)
block[1, 3] = 0
println(grid, " ", block[2, 1], " ", fails(() -> block[3, 1]))
# expect: [1 4 7 10; 1 4 8 11; 2 5 9 0] 4 BoundsError
println(sum(cube, dims = 2)[:, 1, 2], maximum(cube, dims = 3)[2, :, 1], count(isodd, grid, dims = 1))
# expect: [70, 74, 78][50, 53, 56, 59][2 1 2 1]
println(sum(grid, dims = 3), sum(zeros(0, 2), dims = 1), size(sum(zeros(0, 2), dims = 2)))
# expect: [1 4 7 10; 1 4 8 11; 2 5 9 0][0.0 0.0](0, 1)
println(circshift(grid, (-1, 6)), circshift(Int[], 1), repeat([1, 2], 2), repeat(trues(1), 0))
# expect: [8 11 1 4; 9 0 2 5; 7 10 1 4]Int64[][1, 2, 1, 2]Bool[]

# The order of additions shows in the last digits.
floats = [(i * 7919 % 1009 - 500) / (i % 97 + 1) for i in 1:100, j in 1:3]
println(sum(view(floats, :, 2)) == sum(floats, dims = 1)[2] == sum(floats[:, 2])) # expect: true
println(sum(view(floats, 2:90, 2:3)) == foldl(+, floats[2:90, 2:3])) # expect: true

println([1; 2; [1 2; 3 4]], Float64[1; [1 2]]) # expect: [1 1; 2 2; 1 2; 3 4][1.0 1.0; 1.0 2.0]
println(fails(() -> [[1 2]; 1]), " ", fails(() -> [1 2; 3])) # expect: DimensionMismatch ArgumentError

order = [2, 1, 3]
order[order] = [10, 20, 30]
println(order) # expect: [20, 10, 30]
