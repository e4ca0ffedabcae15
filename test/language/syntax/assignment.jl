trace = Any[]
note(x) = (push!(trace, x); x)
report() = (println(trace); empty!(trace); nothing)
mutable struct Cell
    value::Int
end
v = [1, 2, 3]; cell = Cell(0)
note(v)[note(1)] = note(7)
report() # expect: Any[7, [7, 2, 3], 1]
note(v)[note(2)] += note(5)
report() # expect: Any[[7, 7, 3], 2, 5]
(note(0); cell).value = note(2.0)
report() # expect: Any[0, 2.0]
given = cell.value = 3.0
println((given, cell.value)) # expect: (3.0, 3)
note(1) < note(2) < note(0) < note(9)
report() # expect: Any[2, 1, 0]
function order()
    x = 1
    first = (x, (x = 2; x), x)
    x += (x = 10)
    y = x + (x = 1) + x
    return first, x, y
end
println(order()) # expect: ((1, 2, 2), 1, 14)
function swaps()
    a, b, c = 1, 2, 3
    a, b = b, a
    w = [1, 2]
    w[1], w[2] = w[2], w[1]
    (p, q), r = (a, b), c
    a, b = b, a + b
    return a, b, w, p, q, r
end
println(swaps()) # expect: (1, 3, [2, 1], 2, 1, 3)
a, b = [1, 2, 3]
c, d = "xy"
k, w = :k => 1
_, z = 1:2
only, = (5, 6)
println((a, b, c, d, k, w, z, only)) # expect: (1, 2, 'x', 'y', :k, 1, 2, 5)
head, rest... = [1, 2, 3]
one, two, others... = (1, 2.0, 3, 4)
letter, letters... = "héllo"
println((head, rest, others, letter, letters)) # expect: (1, [2, 3], (3, 4), 'h', "éllo")
(; value) = cell
println(value) # expect: 3
println(try a, b, c = (1, 2) catch e typeof(e) end) # expect: BoundsError
println(try a, b, c = [1, 2] catch e typeof(e) end) # expect: BoundsError
const P, Q = 1, 2
const R::Float64 = 3
const Table{T} = Dict{Symbol,T}
println((P, Q, R, Table{Int})) # expect: (1, 2, 3.0, Dict{Symbol, Int64})
pair = p, q = 8, 9
println((pair, p, q)) # expect: ((8, 9), 8, 9)
