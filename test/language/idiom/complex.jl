# Complex numbers.
using Printf
both(x) = print(repr(x), "::", typeof(x), "  ")
line(values...) = (foreach(both, values); println())
near(values...) = println(map(z -> round(z, digits = 10), values))

z, w = 3 + 4im, 1.5 - 2.0im
line(z, w, im, 2im, -im, 1.0im, im * im, complex(1), Complex(1, 2.0), Complex{Float32}(1, 2), ComplexF64(1), 1 - im, complex(NaN, Inf), 0.0 - 0.0im)
line(z + w, z - 1, 1 - w, z * w, 2z, w * 2, z / 2, z / w, w / z, z / z, 1 / z, inv(w), -w, z^2, z^3, w^5, w^-2, z^0, true * w)
line(real(z), imag(z), reim(w), conj(z), abs(z), abs2(z), sign(z), real(2), imag(2.0), conj(2), float(z), zero(z), one(ComplexF64), muladd(w, w, w))
line(z == 3.0 + 4.0im, complex(2) == 2, isreal(z), iszero(0im), isnan(w), isfinite(w), isequal(z, z), z ≈ z + 1e-12, hash(complex(2)) == hash(2))
line(sqrt(z), sqrt(-4.0 + 0im), sqrt(complex(-4.0, -0.0)), Int(complex(2.0)), real(ComplexF32), promote_type(Complex{Int}, Float32), round(w))
near(exp(w), log(w), log(0.8 + 0.6im), sin(w), cos(w), tanh(w), cis(1.0), cispi(0.25), angle(z), w^0.5, w^w, 2^w, ℯ^(im * π), exp(-2π * im / 8), sqrt(w))
line((1f0 + 2f0im) * 2, (1f0 + 2f0im) / (3f0 + 1f0im), abs(3f0 + 4f0im), (1f0 + 1f0im) * 1.0)
println(z, " ", "$w", " ", 1f0 + 2f0im, " ", try Int(z) catch e; typeof(e) end, " ", try z < w catch e; typeof(e) end)

v = [z, w, 1]
println(v, [z, 1], zeros(ComplexF64, 2), sum(v), prod(v), abs.(v), real(v), imag.(v), conj(v), v .* im, 2v, v ≈ v, [1f0im], sum(abs2, v))
display(v)
display([1+2im 30-4im; -5+60im 7im])
display([0.5+1e-7im 1/3+2im])
println(typeof(rand(ComplexF64)), eltype(randn(ComplexF32, 2)), Dict(z => 1), Complex.([1, 2], [3, 4]))

function escapes(c::ComplexF64, limit::Int)
    z = zero(c)
    for n in 1:limit
        z = z^2 + c
        abs2(z) > 4 && return n
    end
    return 0
end
println(sum(escapes(complex(x, y), 50) for x in -2:0.1:1, y in -1:0.1:1))
