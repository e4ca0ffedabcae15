# The Mandelbrot set in single precision, and the basins of Newton's method.
const SHADES = collect(" .:-=+*#%@")

function escape_time(c::Complex{T}, limit::Int) where {T}
    z = zero(c)
    for i in 1:limit
        z = z^2 + c
        abs2(z) > T(4) && return i
    end
    return limit
end

plane(xs, ys) = complex.(reshape(collect(xs), 1, :), ys)

@enum Basin::UInt8 east north south lost

const ROOTS = (1.0 + 0.0im, cispi(2 / 3), cispi(-2 / 3))

function basin(z::ComplexF64; tolerance::Float64 = 1e-6)
    for _ in 1:40
        z -= (z^3 - 1) / (3z^2)
        near = findfirst(root -> abs(z - root) < tolerance, ROOTS)
        near === nothing || return Basin(near - 1)
    end
    return lost
end

function main(limit::Int)
    grid = plane(range(-2.0f0, 0.5f0; length = 41), -1.0f0:0.125f0:1.0f0)
    times = escape_time.(grid, limit)
    picture = getindex.(Ref(SHADES), min.(times, 9) .+ (times .== limit))
    foreach(row -> println(String(collect(row))), eachrow(picture))
    println(eltype(grid), " ", size(grid), " inside: ", sum(times .== limit))

    basins = basin.(plane(-1.05:0.1:1.05, -1.05:0.1:1.05); tolerance = 1e-3)
    for kind in instances(Basin)
        println(rpad(kind, 6), Int(kind), lpad(count(==(kind), basins), 5))
    end
end

main(isempty(ARGS) ? 50 : parse(Int, ARGS[1]))
