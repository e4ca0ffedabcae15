using Printf
x = 2; v = [1, 2, 3]
@show x # expect: x = 2
@show x + 1 v[end] "s$x"
# expect: x + 1 = 3
# expect: v[end] = 3
# expect: "s$(x)" = "s2"
@show(2x, -x, x^2, (x + 1) * 3, x - 1 - 1, 1 + x + 3, 1:x, x => :a)
# expect: 2x = 4
# expect: -x = -2
# expect: x ^ 2 = 4
# expect: (x + 1) * 3 = 9
# expect: (x - 1) - 1 = 0
# expect: 1 + x + 3 = 6
# expect: 1:x = 1:2
# expect: x => :a = 2 => :a
@show sum(v; init=0) round(1.25,digits=1) (x,) [x,1.50] x>1&&x<3 !isempty(v) 1<x<=2 Vector{Int} 'c' 0x0f
# expect: sum(v; init = 0) = 6
# expect: round(1.25, digits = 1) = 1.2
# expect: (x,) = (2,)
# expect: [x, 1.5] = [2.0, 1.5]
# expect: x > 1 && x < 3 = true
# expect: !(isempty(v)) = true
# expect: 1 < x <= 2 = true
# expect: Vector{Int} = Vector{Int64}
# expect: 'c' = 'c'
# expect: 0x0f = 0x0f
@show [i for i in v if i>1] sum(i for i in v) max(v...) x isa Int [1 2;3 4] Base.pi
# expect: [i for i = v if i > 1] = [2, 3]
# expect: sum((i for i = v)) = 6
# expect: max(v...) = 3
# expect: x isa Int = true
# expect: [1 2; 3 4] = [1 2; 3 4]
# expect: Base.pi = π
y = @show x * 10 # expect: x * 10 = 20
println(y) # expect: 20
message(f) = try f() catch e e.msg end
println(message(() -> @assert x==3)) # expect: x == 3
println(message(() -> @assert length(v) > 3 && x != 0)) # expect: length(v) > 3 && x != 0
println(message(() -> @assert(x < 0, "x is $x"))) # expect: x is 2
println(@assert x == 2 error("never computed")) # expect: nothing
println((@elapsed(z = 5) isa Float64, z, @allocated(x + 1) isa Int)) # expect: (true, 5, true)
@inline twice(n) = 2n
@noinline function thrice(n)
    @inbounds total = v[1] + v[2]
    @inbounds for i in 1:1
        total *= v[i]
    end
    total * n
end
function hinted(n)
    @inline
    Base.@noinline twice(n)
end
println((twice(1), thrice(2), hinted(3), @inbounds v[2])) # expect: (2, 6, 6, 2)
@printf "%d and %.1f\n" x 2.5 # expect: 2 and 2.5
@printf(stdout, "%s %s\n", ("a", "b")...) # expect: a b
println(@sprintf("%5s|", "ab") * "!") # expect:    ab|!
squares = zeros(Int, 6)
Threads.@threads for i in 1:6
    isodd(i) && continue
    squares[i] = i^2
end
println(squares) # expect: [0, 4, 0, 16, 0, 36]
println(map(fetch, [Threads.@spawn i * x for i in 1:3])) # expect: [2, 4, 6]
