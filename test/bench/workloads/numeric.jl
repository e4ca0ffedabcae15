# Type-stable numeric kernels.
include("timing.jl")

fibonacci(n::Int)::Int = n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2)

function sieve(limit::Int)::Int
    composite = fill(false, limit)
    primes = 0
    for n in 2:limit
        composite[n] && continue
        primes += 1
        for multiple in 2n:n:limit
            composite[multiple] = true
        end
    end
    return primes
end

function mandelbrot(side::Int)::Int
    steps = 0
    for row in 1:side, column in 1:side
        a, b = 3 * column / side - 2, 2 * row / side - 1
        x = y = 0.0
        for _ in 1:100
            x, y = x^2 - y^2 + a, 2x * y + b
            x^2 + y^2 > 4 && break
            steps += 1
        end
    end
    return steps
end

function multiply(n::Int)::Int
    a = [Float64((i + 2j) % 7) for i in 1:n, j in 1:n]
    c = zeros(n, n)
    for j in 1:n, k in 1:n, i in 1:n
        c[i, j] += a[i, k] * a[k, j]
    end
    return round(Int, sum(c))
end

function scrambled(n::Int)::Vector{Int}
    values = fill(1, n)
    for i in 2:n
        values[i] = scramble(values[i-1])
    end
    return values
end

function quicksort!(values::Vector{Int}, low::Int, high::Int)::Vector{Int}
    while low < high
        pivot, i, j = values[(low+high)>>>1], low, high
        while i <= j
            while values[i] < pivot
                i += 1
            end
            while values[j] > pivot
                j -= 1
            end
            if i <= j
                values[i], values[j] = values[j], values[i]
                i, j = i + 1, j - 1
            end
        end
        quicksort!(values, low, j)
        low = i
    end
    return values
end

own_sort(n::Int)::Int = quicksort!(scrambled(n), 1, n)[n÷2] % 1000
library_sort(n::Int)::Int = sort!(scrambled(n))[n÷2] % 1000
sort_by(n::Int)::Int = sort!(scrambled(n), by = x -> x & 0xfffff, rev = true)[n÷2] % 1000

struct Vec2
    x::Float64
    y::Float64
end

Base.:+(a::Vec2, b::Vec2)::Vec2 = Vec2(a.x + b.x, a.y + b.y)
Base.:*(k::Float64, a::Vec2)::Vec2 = Vec2(k * a.x, k * a.y)

struct Orbiter
    position::Vec2
    velocity::Vec2
end

function advance(body::Orbiter, dt::Float64)::Orbiter
    squared = body.position.x^2 + body.position.y^2
    velocity = body.velocity + (-dt / (squared * sqrt(squared))) * body.position
    return Orbiter(body.position + dt * velocity, velocity)
end

function orbits(steps::Int)::Int
    bodies = [Orbiter(Vec2(1 + i / 1000, 0), Vec2(0, 0.9)) for i in 1:1000]
    for _ in 1:steps, i in eachindex(bodies)
        bodies[i] = advance(bodies[i], 0.001)
    end
    return count(body -> body.position.x > 0, bodies)
end

generator_sum(n::Int)::Int = sum(i * i % 7 for i in 1:n if isodd(i))

time_kernel("recursion", fibonacci, 35)
time_kernel("sieve", sieve, 5_000_000)
time_kernel("mandelbrot", mandelbrot, 600)
time_kernel("matrix_loops", multiply, 300)
time_kernel("generator", generator_sum, 20_000_000)
time_kernel("quicksort", own_sort, 500_000)
time_kernel("sort!", library_sort, 500_000)
time_kernel("sort!_by", sort_by, 500_000)
time_kernel("small_structs", orbits, 8000)
