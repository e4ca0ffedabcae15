# Float32.
using Printf
both(x) = print(repr(x), "::", typeof(x), "  ")
line(values...) = (foreach(both, values); println())

x = 1.5f0
line(x, 1f-3, 2.5f10, -0f0, 0.1f0 + 0.2f0, Float32(π), Float32(1 / 3), Inf32, -Inf32, NaN32, 1f5, 1f6, 1f-5, 123456.7f0)
line(x + 1, x * 2.0, x / 2, 2x, x^2, x^-1, x^0.5f0, x^5, 2^x, true * x, x * π, x ÷ 1, x % 1, mod(-x, 1), -x, inv(x))
line(sqrt(x), exp(x), log(x), sin(x), cos(x), tanh(x), atan(x, x), hypot(x, 2), cbrt(8f0), abs(-x), log2(8f0), sinpi(x))
line(round(x), floor(x), ceil(Int, x), trunc(Int32, x), round(1.2345f0, digits = 2), Int(2f0), Float64(0.1f0), float(x))
line(eps(Float32), eps(x), floatmax(Float32), floatmin(Float32), typemax(Float32), nextfloat(x), prevfloat(x), maxintfloat(Float32))
line(x == 1.5, 0.1f0 == 0.1, 16777217 == 16777216f0, x < 2, isless(x, 2.0), max(x, 2), min(x, 1f0), isnan(NaN32), x ≈ 1.5000001, π < 3.1415927f0)
line(zero(x), one(Float32), sign(-x), clamp(x, 0, 1), muladd(x, x, x), fma(x, 2, 1), promote_type(Float32, Int), copysign(x, -1), deg2rad(180f0))
line(parse(Float32, "0.1"), tryparse(Float32, "x"), reinterpret(UInt32, x), reinterpret(Float32, 0x40000000), sizeof(x), hash(x) == hash(1.5))
println(x, " ", 1f10, " ", "$(1f-7)", " ", string(NaN32), " ", (x, 1), " ", x => 2f0, " ", @sprintf("%.3f %g %s", x, 0.1f0, x))

v = Float32[3, 1, 2.5]
println(v, sort(v), v .* 2, v .* 2.0, v ./ sum(v), cumsum(v), [1f0, 2], Any[1f0], Float32[1f10, NaN], zeros(Float32, 2), extrema(v))
line(sum(v), prod(v), maximum(v), minimum([v; NaN32]), sum(abs2, v), argmax(v), sum(Float32[]), sum(fill(0.25f0, 1000)))
display(v)
display(Float32[1 1/3; 1f10 -2])
for r in (0f0:0.1f0:0.5f0, range(0f0, 1f0, length = 4), 1f0:3f0, (1:3) .* 0.1f0, range(1f0, step = 0.5f0, length = 3) .+ 1)
    println(r, " ", collect(r), " ", eltype(r))
end
r = rand(Float32, 100)
println(eltype(r), all(0 .<= r .< 1), typeof(rand(Float32)), eltype(randn(Float32, 2, 2)), Dict(x => 1))
println(ccall(:sqrtf, Cfloat, (Cfloat,), 16f0), " ", ccall(:fmodf, Float32, (Float32, Float32), 13, 7f0))

function halve(values::Vector{Float32})
    total = 0f0
    for value in values
        total = total / 2 + value
    end
    return total
end
line(halve(Float32.(1:1000)))
