# Broadcasting: shapes, the types of results, fusion and aliasing.
show_both(x) = println(repr(x), " :: ", typeof(x))
fails(f) = try f(); "no error" catch e; nameof(typeof(e)) end

a, b = [1, 2, 3], [0.5, 1.5, 2.5]
M = [1 2 3; 4 5 6]
show_both(a .+ b .* 2)
show_both(sqrt.(a) .- 1)
show_both(a .^ 2)
show_both(2 .^ a)
show_both(b .^ -1)
show_both(-2 .^ a)
show_both(a .> 1)
show_both(.!(a .> 1))
show_both(.-a)
show_both(1 .< a .<= 3)
show_both((a .> 1) .& (b .< 2))
show_both(a .> 1 .&& b .< 2)
show_both(a .> 2 .|| b .< 1)
show_both(a .÷ 2 .+ a .% 2)
show_both(a .+ a + a)
show_both(a + a .+ 1 .- a)
show_both(a .=> b)
show_both(a .∈ Ref([1, 3]))
show_both(in.(a, (Set([2]),)))
show_both(a .|> (x -> x + 1) .|> float)
show_both(M .+ [10, 20])
show_both(M .* [1 10 100])
show_both([1, 2] .* [1 2 3])
show_both(M .- sum(M, dims = 1) ./ 2)
show_both(reshape(1:8, 2, 2, 2) .+ [10 20])
show_both([5] .+ a)
show_both(M .== 2)
show_both(Float64.(a))
show_both(round.(Int, b))
show_both(round.(b ./ 7; digits = 2))
show_both(round.(b ./ 7, digits = 1) .+ 1)
show_both(parse.(Int, split("1 2 3")))
show_both(string.("x", a, :y, 'z'))
show_both(uppercase.(["a", "b"]) .* "!")
show_both(length.(["a", "bb"]))
show_both(getindex.([(1, 2), (3, 4)], 2))
show_both(ifelse.(a .> 1, a, b))
show_both(max.(a, 2, b))
show_both(clamp.(a, 2, 2))
show_both(muladd.(a, a, a))
show_both(((w, x, y, z) -> w + x + y + z).(a, a, 1, a))
show_both((+).(a, [a, a]...))
show_both(isa.([1, "a"], Int))
show_both(Any[1, 2.5] .* 2)
show_both((x -> x > 1 ? x : nothing).(a))
show_both(Int[] .+ 1.0)
show_both(zeros(0, 3) .+ 1)
show_both(identity.(Any[]))
show_both(1 .+ 2)
show_both(sin.(0))
show_both(fill(2) .+ 1)
show_both((1, 2.0, 3) .* 2)
show_both((1, 2) .+ (10,))
show_both((1, 2, 3) .+ a)
show_both(() .+ 1)
show_both(abs.(x for x in [-1, 2]))
show_both(sort(abs.(Set([-1, -2]))))
show_both(broadcast(+, a, 1))
show_both(map(.+, [a], [a]))
show_both(reduce(.+, [a, a, a]))
show_both(map.(x -> 2x, [[1], [2, 3]]))
show_both(Base.abs.(a))
show_both(map(identity, a) .=== a)
show_both([a .- 1 a .+ 1])
show_both(view(M, 1, :) .+ view(M, 2, :))
show_both(view(M, :, 2:3) .* view(M, :, 1:2))
show_both(view(a, [3, 1]) .+ 1)
show_both(trues(2) .⊻ [true, false])
show_both(a .+ true)
show_both(first.(pairs((x = 1, y = 2)) |> collect))
doubled = broadcast(a) do x
    2x
end
show_both(doubled)

println(fails(() -> a .+ [1, 2]), " ", fails(() -> (1, 2) .+ (1, 2, 3)), " ", fails(() -> Dict(1 => 2) .+ 1))
println(fails(() -> a .= [1, 2]), " ", fails(() -> a .= 0.5), " ", fails(() -> a .= M), " ", fails(() -> sqrt.([-1.0])))

# Ranges stay ranges.
for r in ((1:3) .+ 1, 1 .- (1:3), 2 .* (1:3), (1:3) .* 0, (1:3) ./ 2, (1:2:5) .+ 1, (1:3) .* 0.1, (1:3) .+ 0.5,
          (0:0.1:0.3) .+ 1, .-(1:3), (1:3) .+ (2:4), (1:3) .* 2 .+ 1, (1:3) .^ 2, (0:3) .* π ./ 2, (1:3) .* (1:3))
    println(r, " ", collect(r))
end
println(a[(0:1) .* 2 .+ 1], " ", typeof((1:3) .+ 1), " ", typeof(2 .* (1:3)))

# Assignment in place.
c = zeros(3)
println((c .= a) === c, " ", c)
c .+= b .* 2
c ./= 2
c .^= 2
println(c)
c .= 0
c[2:end] .= [7, 8]
c[c .== 0] .= -1
c[[1, 2]] .*= 10
println(c)
N = zeros(Int, 2, 3)
N .= [1, 2]
N[:, 2] .+= 10
N[1, :] .= 1:3
N[:, 2:3] .-= [1 2]
println(N)
rows = [[1, 2], [3, 4]]
rows[1] .= 0
table = Dict(:k => [1, 2])
table[:k] .+= 1
mutable struct Holder
    values::Vector{Int}
end
holder = Holder([1, 2])
holder.values .*= 3
println(rows, table, holder)
broadcast!(-, c, a, 1)
println(c)
counter = 0
next() = (global counter += 1)
c .= next.()
println(c)

# The result is as if the right side had been copied first.
v = collect(1:5)
v .= view(v, 5:-1:1)
println(v)
@views v[2:end] .= v[1:end-1] .* 10
println(v)
S = [1 2; 3 4]
S .= S .+ view(S, :, 1)
println(S)

# Fusion makes all the calls for one element before the next.
noisy(name) = x -> (print(name, x, ' '); x)
f, g = noisy("f"), noisy("g")
f.(g.(a))
println()

# `@.`
y = similar(b)
@. y = 2a + sin(b)^2
println(round.(y, digits = 6))
@. y += $sum(abs(b - a)) / a
println(round.(y, digits = 6))
println(@.(a > 1 && b < 2), " ", @. ifelse(1 < a < 3, -a, a[end]))
@. begin
    y = a
    y *= y
end
@views @. y[1:2] = a[2:end] - b[1:end-1]
println(y)

struct Model
    slope::Int
end
Base.broadcastable(m::Model) = Ref(m)
(m::Model)(x) = m.slope * x
predict(m, x) = m(x)
println(predict.(Model(2), a), Model(3).(a), Model.(a))
@show a .+ 1 sqrt.(a .* a) (.-a) .^ 2

display(M .> 2)
display([0.5, 1.0] .* [1 2])

one_element = [1]
@views one_element[2:end] .+= one_element[1:end-1]
println(one_element, zeros(0, 3) .+ 1, view(ones(2, 2), 1:0, :) .* 2)
