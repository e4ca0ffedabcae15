# Arrays of two and more dimensions.
check(values...) = println(join(map(repr, values), "  "))
fails(f) = try f(); println("no error") catch e; println(nameof(typeof(e))) end
message(f) = try f(); println("no error") catch e; println(first(split(sprint(showerror, e), '\n'))) end

m = [1 2 3; 4 5 6]
check(m, size(m), length(m), m[2, 1], m[3], m[end, end], m[1, :], m[:, 2], m[:, 2:3], m[1:1, :], m[:], m[CartesianIndex(2, 2)], axes(m, 2))
# expect: [1 2 3; 4 5 6]  (2, 3)  6  4  2  6  [1, 2, 3]  [2, 5]  [2 3; 5 6]  [1 2 3]  [1, 4, 2, 5, 3, 6]  5  Base.OneTo(3)
check([1 2.5], [1; 2], hcat([1, 2], [3, 4]), hcat([1, 2]), vcat(m, [7 8 9]), [m m], [m; m], Float64[1 2; 3 4], reduce(hcat, [[1, 2], [3, 4]]), ['a' 'b'])
# expect: [1.0 2.5]  [1, 2]  [1 3; 2 4]  [1; 2;;]  [1 2 3; 4 5 6; 7 8 9]  [1 2 3 1 2 3; 4 5 6 4 5 6]  [1 2 3; 4 5 6; 1 2 3; 4 5 6]  [1.0 2.0; 3.0 4.0]  [1 3; 2 4]  ['a' 'b']
check(zeros(Int, 2, 2), ones(1, 2), fill('.', (2, 2)), falses(2, 2), zeros(0, 3), size(Matrix{Int}(undef, 2, 3)), size(Array{Int}(undef, 1, 2, 3)), zero(m))
# expect: [0 0; 0 0]  [1.0 1.0]  ['.' '.'; '.' '.']  Bool[0 0; 0 0]  Matrix{Float64}(undef, 0, 3)  (2, 3)  (1, 2, 3)  [0 0 0; 0 0 0]
check(reshape(collect(1:6), 2, 3), reshape(1:4, 2, :), vec(m), permutedims(m), permutedims([1, 2]), reverse(m; dims = 1), rotl90(m), rotr90(m))
# expect: [1 3 5; 2 4 6]  [1 3; 2 4]  [1, 4, 2, 5, 3, 6]  [1 4; 2 5; 3 6]  [1 2]  [4 5 6; 1 2 3]  [3 6; 2 5; 1 4]  [4 1; 5 2; 6 3]
check(sum(m), sum(m; dims = 1), sum(m; dims = 2), maximum(m; dims = 1), minimum(m), count(iseven, m), cumsum(m; dims = 2), prod(m), extrema(m))
# expect: 21  [5 7 9]  [6; 15;;]  [4 5 6]  1  3  [1 3 6; 4 9 15]  720  (1, 6)
check(findmax(m; dims = 1), argmin(m; dims = 2), typeof(view(m, :, 1)), typeof(view(m, 1:1, :)))
# expect: ([4 5 6], CartesianIndex{2}[CartesianIndex(2, 1) CartesianIndex(2, 2) CartesianIndex(2, 3)])  CartesianIndex{2}[CartesianIndex(1, 1); CartesianIndex(2, 1);;]  SubArray{Int64, 1, Matrix{Int64}, Tuple{Base.Slice{Base.OneTo{Int64}}, Int64}, true}  SubArray{Int64, 2, Matrix{Int64}, Tuple{UnitRange{Int64}, Base.Slice{Base.OneTo{Int64}}}, false}
check(argmax(m), findmin(m), findfirst(==(5), m), findall(iseven, m), Tuple(argmax(m)), eachindex(m), collect(CartesianIndices((1, 2))), filter(isodd, m))
# expect: CartesianIndex(2, 3)  (1, CartesianIndex(1, 1))  CartesianIndex(2, 2)  CartesianIndex{2}[CartesianIndex(2, 1), CartesianIndex(1, 2), CartesianIndex(2, 3)]  (2, 3)  Base.OneTo(6)  CartesianIndex{2}[CartesianIndex(1, 1) CartesianIndex(1, 2)]  [1, 5, 3]
check([i * j for i in 1:2, j in 1:3], [(i, j) for i in 1:2 for j in 1:i], [i + j for i in 1:2, j in 1:2 if i != j], Float64[i for i in 1:2, j in 1:1])
# expect: [1 2 3; 2 4 6]  [(1, 1), (2, 1), (2, 2)]  [3, 3]  [1.0; 2.0;;]
check(map(x -> x / 2, m), m + m, 2m, m == copy(m), [sum(r) for r in eachrow(m)], map(collect, eachcol(m)), repeat([1 2], 2, 2), sort([3 1; 2 0]; dims = 2))
# expect: [0.5 1.0 1.5; 2.0 2.5 3.0]  [2 4 6; 8 10 12]  [2 4 6; 8 10 12]  true  [6, 15]  [[1, 4], [2, 5], [3, 6]]  [1 2 1 2; 1 2 1 2]  [1 3; 0 2]
check((c = copy(m); c[1, :] = [7, 8, 9]; c[:, 1] = c[:, 3]; c[2, 2] += 1; c), (c = copy(m); vec(c)[1] = 0; c), checkbounds(Bool, m, 3, 1))
# expect: [9 8 9; 6 6 6]  [0 2 3; 4 5 6]  false
cube = reshape(collect(1:12), 2, 3, 2)
check(cube, cube[2, 3, 2], cube[:, :, 2], cube[1, 2, :], typeof(cube), size(sum(cube; dims = 3)), zeros(Int, 1, 1, 1, 2)[1, 1, 1, 2])
# expect: [1 3 5; 2 4 6;;; 7 9 11; 8 10 12]  12  [7 9 11; 8 10 12]  [3, 9]  Array{Int64, 3}  (2, 3, 1)  0
check(0.99 < maximum(rand(30, 30, 20)) < 1) # expect: true
struct Squares <: AbstractVector{Int}
    count::Int
end
Base.size(s::Squares) = (s.count,)
Base.getindex(s::Squares, i::Int) = i * i
check(Squares(3), sum(Squares(3)), collect(Squares(2)), Squares(4)[2:3], Squares(4)[end], map(sqrt, Squares(2)), 9 in Squares(3))
# expect: [1, 4, 9]  14  [1, 4]  [4, 9]  16  [1.0, 2.0]  true
struct Table <: AbstractMatrix{Int} end
Base.size(::Table) = (2, 2)
Base.getindex(::Table, i::Int, j::Int) = 10i + j
check(Table(), Table()[3], Table()[2, :], maximum(Table())) # expect: [11 12; 21 22]  12  [21, 22]  22
message(() -> m[3, 1]) # expect: BoundsError: attempt to access 2×3 Matrix{Int64} at index [3, 1]
fails(() -> m[1, 4]) # expect: BoundsError
fails(() -> cube[1, 1]) # expect: BoundsError
fails(() -> reshape(m, 4, 2)) # expect: DimensionMismatch
fails(() -> [m; 1 2]) # expect: DimensionMismatch
