# Heat diffusion on a plate, and Gaussian elimination with row slices.
# slow modes: no all
using Printf

function relax!(next::Matrix{Float64}, grid::Matrix{Float64})
    n, m = size(grid)
    change = 0.0
    for j in 2:m-1, i in 2:n-1
        v = 0.25 * (grid[i-1, j] + grid[i+1, j] + grid[i, j-1] + grid[i, j+1])
        change = max(change, abs(v - grid[i, j]))
        next[i, j] = v
    end
    change
end

function plate(n; steps = 400)
    grid = zeros(n, n)
    grid[1, :] = fill(100.0, n)
    grid[:, end] = collect(range(100, 0, length = n))
    next = copy(grid)
    change = Inf
    for _ in 1:steps
        change = relax!(next, grid)
        grid, next = next, grid
    end
    return grid, change
end

function solve(A, b)
    n = length(b)
    M = hcat(A, b)
    for k in 1:n
        p = k - 1 + argmax(map(abs, M[k:n, k]))
        M[k, :], M[p, :] = M[p, :], M[k, :]
        for i in k+1:n
            M[i, k:end] -= (M[i, k] / M[k, k]) * M[k, k:end]
        end
    end
    x = zeros(n)
    for i in n:-1:1
        x[i] = (M[i, end] - sum(M[i, j] * x[j] for j in i+1:n; init = 0.0)) / M[i, i]
    end
    x
end

function blur(img)
    out = similar(img)
    n, m = size(img)
    for j in 1:m, i in 1:n
        window = img[max(i - 1, 1):min(i + 1, n), max(j - 1, 1):min(j + 1, m)]
        out[i, j] = sum(window) / length(window)
    end
    out
end

simpson(f, a, b, n) = (h = (b - a) / n; h / 3 * (f(a) + f(b) + 4sum(f, a+h:2h:b) + 2sum(f, a+2h:2h:b-h)))

function main()
    grid, change = plate(200)
    @printf("centre %.6f change %.3e\n", grid[100, 100], change)
    for r in (2, 10, 50)
        @printf("row %3d mean %8.4f max %8.4f\n", r, sum(grid[r, :]) / size(grid, 2), maximum(grid[r, :]))
    end
    A = [1 / (abs(i - j) + 1) + (i == j ? 2.0 : 0.0) for i in 1:250, j in 1:250]
    x = solve(A, [sin(i) for i in 1:250])
    @printf("x1 %.8f sum %.8f\n", x[1], sum(x))
    for _ in 1:10
        grid = blur(grid)
    end
    @printf("%.5f\n", sum(grid))
    println(map(v -> round(v, digits = 2), sum(grid[1:3, 1:4], dims = 1)))
    @printf("%.9f\n", simpson(x -> x^2 / (1 + x), 0.0, 2.0, 10_000_000))
    println(round(sum(sum(c) * maximum(c) for c in eachcol(grid)), sigdigits = 6))
end
main()
