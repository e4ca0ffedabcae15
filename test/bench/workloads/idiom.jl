# Broadcasts, `@simd`, Float32 and Complex, warm.
include("timing.jl")

function fused(x::Vector{Float64}, y::Vector{Float64}, rounds::Int)
    out = zero(x)
    for _ in 1:rounds
        @. out = 3x^2 + 2y - 0.5out
    end
    return out[end]
end

function fresh_result(x::Vector{Float64}, rounds::Int)
    total = 0.0
    for k in 1:rounds
        total += (sqrt.(x) .+ k .* x)[end]
    end
    return total
end

function short_vectors(rounds::Int)
    position, velocity = [0.0, 1.0, 2.0], [1.0, 0.0, -1.0]
    for _ in 1:rounds
        velocity .-= 0.001 .* position
        position .+= 0.001 .* velocity
    end
    return position[1]
end

@views function stencil(u::Matrix{Float64}, rounds::Int)
    out = zero(u)
    for _ in 1:rounds
        @. out[2:end-1, 2:end-1] += u[1:end-2, 2:end-1] + u[3:end, 2:end-1] + u[2:end-1, 1:end-2] + u[2:end-1, 3:end]
    end
    return out[2, 2]
end

function outer(column::Vector{Float64}, rounds::Int)
    row, table = reshape(copy(column), 1, :), zeros(length(column), length(column))
    for _ in 1:rounds
        table .+= column .* row
    end
    return table[end]
end

@views function row_views(a::Matrix{Float64}, rounds::Int)
    total = zeros(size(a, 2))
    for _ in 1:rounds, i in axes(a, 1)
        total .+= a[i, :]
    end
    return total[end]
end

masks(x::Vector{Float64}, rounds::Int) = sum(k -> count((x .> k / rounds) .& (x .< 0.9)), 1:rounds)

@noinline function dot(x::AbstractVector, y::AbstractVector)
    total = zero(eltype(x))
    @inbounds @simd for i in eachindex(x, y)
        total += x[i] * y[i]
    end
    return total
end

dots(x::AbstractVector, rounds::Int) = round(real(sum(_ -> ComplexF64(dot(x, x)), 1:rounds)); sigdigits = 4)
column_dots(a::Matrix{Float64}, rounds::Int) =
    round(sum(k -> dot(view(a, :, mod1(k, size(a, 2))), view(a, :, 1)), 1:rounds); sigdigits = 6)

function slopes(u::Vector{Float64}, rounds::Int)
    slope, dx = zero(u), 1 / length(u)
    for _ in 1:rounds
        @fastmath @inbounds @simd for i in 2:length(u)-1
            slope[i] = (u[i+1] - u[i-1]) / (2dx)
        end
    end
    return round(slope[2]; sigdigits = 6)
end

function diffuse(a::Vector{Float32}, rounds::Int)
    a, b = copy(a), copy(a)
    for _ in 1:rounds
        @inbounds for i in 2:length(a)-1
            b[i] = a[i] + 0.1f0 * (a[i-1] - 2a[i] + a[i+1])
        end
        a, b = b, a
    end
    return a[100]
end

function mandelbrot(::Type{T}, n::Int) where {T}
    steps = 0
    for y in range(T(-1), T(1); length = n), x in range(T(-2), T(1); length = n)
        z = c = Complex(x, y)
        for _ in 1:100
            abs2(z) > 4 && break
            z = z^2 + c
            steps += 1
        end
    end
    return steps
end

function phases(x::Vector{Float64}, rounds::Int)
    wave, turn = complex.(x), cis.(x)
    for _ in 1:rounds
        wave .*= turn
    end
    return round(abs(wave[end]); digits = 6)
end

function newton(n::Int)
    total = 0.0im
    for k in 1:n
        z = Complex(1 + k / n, 0.3)
        for _ in 1:8
            z -= (z^3 - 1) / (3z^2)
        end
        total += z
    end
    return round(Int, real(total))
end

const X = [i / 1000 for i in 1:1000]
const A = [(i + 2j) / 600 for i in 1:200, j in 1:200]

time_kernel("fused", fused, X, reverse(X), 100_000)
time_kernel("fresh_result", fresh_result, X, 20_000)
time_kernel("short_vectors", short_vectors, 3_000_000)
time_kernel("stencil", stencil, A, 1000)
time_kernel("outer", outer, X[1:200], 3000)
time_kernel("row_views", row_views, A, 1000)
time_kernel("masks", masks, X, 50_000)
time_kernel("simd", dots, X, 300_000)
time_kernel("simd_float32", dots, Float32.(X), 500_000)
time_kernel("simd_complex", dots, complex.(X, 1.0), 50_000)
time_kernel("simd_views", column_dots, A, 1_000_000)
time_kernel("fastmath", slopes, X, 200_000)
time_kernel("float32", diffuse, Float32.(X) .^ 2, 200_000)
time_kernel("mandelbrot", mandelbrot, Float64, 600)
time_kernel("mandelbrot_float32", mandelbrot, Float32, 600)
time_kernel("phases", phases, X, 40_000)
time_kernel("newton", newton, 200_000)
