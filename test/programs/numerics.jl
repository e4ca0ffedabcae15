#=
Numerical methods, written once for plain floats and for dual numbers.
Argument: the size of the linear system.
=#
using Printf

struct Dual{T<:Real} <: Number
    value::T
    slope::T
end

Base.convert(::Type{Dual{T}}, x::Real) where {T} = Dual{T}(x, zero(T))
Base.promote_rule(::Type{Dual{T}}, ::Type{S}) where {T,S<:Real} = Dual{promote_type(T, S)}
Base.:+(a::Dual, b::Dual) = Dual(a.value + b.value, a.slope + b.slope)
Base.:-(a::Dual, b::Dual) = Dual(a.value - b.value, a.slope - b.slope)
Base.:*(a::Dual, b::Dual) = Dual(a.value * b.value, a.slope * b.value + a.value * b.slope)
Base.cos(a::Dual) = Dual(cos(a.value), -sin(a.value) * a.slope)

derivative(f, x) = f(Dual(x, one(x))).slope

struct Polynomial
    coefficients::Vector{Float64}
end
Polynomial(cs::Real...) = Polynomial([Float64(c) for c in cs])

function (p::Polynomial)(x)
    total = 0 * x
    for c in reverse(p.coefficients)
        total = total * x + c
    end
    total
end

function newton(f, x; tolerance = 1e-12, limit = 50)
    for round in 1:limit
        step = f(x) / derivative(f, x)
        x -= step
        abs(step) < tolerance && return x, round
    end
    error("no root within $limit rounds")
end

function simpson(f, a, b, ε = 1e-9)
    rule(lo, hi) = (hi - lo) / 6 * (f(lo) + 4f((lo + hi) / 2) + f(hi))
    middle = (a + b) / 2
    halves = rule(a, middle) + rule(middle, b)
    abs(halves - rule(a, b)) ≤ 15ε ? halves : simpson(f, a, middle, ε / 2) + simpson(f, middle, b, ε / 2)
end

function runge_kutta(f, y::NTuple{N,Float64}, dt, steps) where {N}
    shifted(y, k, h) = map((a, b) -> a + h * b, y, k)
    for _ in 1:steps
        k₁ = f(y...)
        k₂ = f(shifted(y, k₁, dt / 2)...)
        k₃ = f(shifted(y, k₂, dt / 2)...)
        k₄ = f(shifted(y, k₃, dt)...)
        y = shifted(y, ntuple(i -> k₁[i] + 2k₂[i] + 2k₃[i] + k₄[i], N), dt / 6)
    end
    y
end

function solve(A::Matrix{Float64}, b::Vector{Float64})
    A, x, n = copy(A), copy(b), length(b)
    size(A) == (n, n) || throw(DimensionMismatch("not square"))
    for k in 1:n
        pivot = k - 1 + argmax([abs(A[i, k]) for i in k:n])
        A[k, :], A[pivot, :] = A[pivot, :], A[k, :]
        x[k], x[pivot] = x[pivot], x[k]
        for j in k+1:n, i in k+1:n
            A[i, j] -= A[i, k] / A[k, k] * A[k, j]
        end
        for i in k+1:n
            x[i] -= A[i, k] / A[k, k] * x[k]
        end
    end
    for k in n:-1:1
        x[k] = (x[k] - sum(A[k, j] * x[j] for j in k+1:n; init = 0.0)) / A[k, k]
    end
    x
end

function main(n)
    for (name, f, guess) in (("cos x = x", x -> cos(x) - x, 1.0), ("cubic", Polynomial(-5, -2, 0, 1), 2.0))
        root, rounds = newton(f, guess)
        @printf("%-10s root %.10f in %d rounds\n", name, root, rounds)
    end
    @printf("bell %.8f, arc %.8f\n", simpson(x -> exp(-x^2), -4.0, 4.0), simpson(x -> hypot(1, cos(x)), 0.0, pi / 2))

    prey, hunters = runge_kutta((x, y) -> (1.5x - x * y, x * y - 3y), (10.0, 5.0), 0.1 / n, 20n)
    println("prey ", round(prey, digits = 4), ", hunters ", round(hunters, digits = 4))

    println(map(x -> round(x, digits = 6), solve([2.0 1 -1; -3 -1 2; -2 1 2], [8.0, -11, -3])))
    A = [i == j ? 2.0 : 1 / (i + 2j) for i in 1:n, j in 1:n]
    x = solve(A, [sum(A[i, j] * j for j in 1:n) for i in 1:n])
    println("solved: ", all(i -> isapprox(x[i], i; atol = 1e-8), 1:n))

    println([Polynomial(1, 0, -0.5)(t) for t in 0:0.25:1])
    println((0.1 + 0.2, 1e21, 1 / 3, -0.0, 2^-1.0, 7 ÷ 2, -7 % 3, mod(-7, 3), eps(), floor(Int, -2.5), round(2.5), 0 / 0))
    println(gcd(84, 36), " ", lcm(4, 6), " ", factorial(20), " ", binomial(10, 3), " ", digits(2024), " ", sign(-3.5))
end

main(isempty(ARGS) ? 30 : parse(Int, ARGS[1]))
