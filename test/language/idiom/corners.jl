# Where broadcasts meet aliasing, unsigned numbers, other macros and rounding.
using Random

halve!(y, x) = @fastmath @. y = x / 2
println(halve!(zeros(2), [1.0, 2]), " ", @fastmath @assert 1 / 2 < 1)
println(collect((1:3) .- 0x01), collect((1:3) .- UInt32(1)), collect(10 .- (UInt32(1):UInt32(3))))
println(view([1 2; 3 4], UInt(1):UInt(2), 2) .+ 1, " ", @views (1:5)[2:3])

counts, order = zeros(Int, 3), [3, 1, 2]
counts[[1, 2, 2]] .+= 1
order[order] .= [1, 2, 3]
println(counts, order)

draws(seed) = (Random.seed!(seed); (fetch(@async rand()), fetch(Threads.@spawn rand()), rand()))
println(draws(1) == draws(1), " ", allunique((draws(1)..., draws(2)...)))

println(collect(2 .* (0:0.1:1)), collect(((1:10) .- 0.5) .* 0.1), collect((0:0.1:1) .+ (0:0.2:2)))
println(collect(2π .* (-0.3:0.1:0.5)), collect(range(1, 2; length = 7) ./ 3 .+ 1))

println(sum(abs2, ComplexF64[]), " ", any(>(3), [1 2; 3 4]; dims = 1), " ", tanh(800.0 + 1im), " ", tan(1 + 800.0im))
println((1e308 + 1e308im) / (1e308 + 1e308im) ≈ 1, " ", let a = [1.0]; real(a) === a end)
