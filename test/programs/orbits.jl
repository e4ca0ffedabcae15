# Integrators for ordinary differential equations, compared on the Lorenz system and on an orbit.
module Solvers

export Euler, RK4, solve

abstract type Method end
struct Euler <: Method end

Base.@kwdef mutable struct RK4 <: Method
    stages::NTuple{4,Vector{Float64}} = ntuple(_ -> Float64[], 4)
    scratch::Vector{Float64} = Float64[]
    evaluations::Int = 0
end

prepare!(::Euler, n::Int) = nothing
prepare!(method::RK4, n::Int) = foreach(v -> resize!(v, n), (method.stages..., method.scratch))

function step!(::Euler, f!, u::Vector{Float64}, p, dt::Float64)
    du = similar(u)
    f!(du, u, p)
    u .= u + dt * du
end

function step!(method::RK4, f!, u::Vector{Float64}, p, dt::Float64)
    (k1, k2, k3, k4), tmp = method.stages, method.scratch
    f!(k1, u, p)
    f!(k2, (@. tmp = u + dt / 2 * k1), p)
    f!(k3, (@. tmp = u + dt / 2 * k2), p)
    f!(k4, (@. tmp = u + dt * k3), p)
    method.evaluations += 4
    @. u += dt / 6 * (k1 + 2k2 + 2k3 + k4)
end

function solve(problem::NamedTuple, method::Method; steps::Int = 1000)
    u = float.(collect(problem.start))
    prepare!(method, length(u))
    for _ in 1:steps
        step!(method, problem.f!, u, problem.parameters, problem.span / steps)
    end
    return u
end

end # module

module Problems

function lorenz!(du::Vector{Float64}, (x, y, z)::Vector{Float64}, (; σ, ρ, β))
    du .= (σ * (y - x), x * (ρ - z) - y, x * y - β * z)
end

@views function kepler!(du::Vector{Float64}, u::Vector{Float64}, p)
    du[1:2] .= u[3:4]
    du[3:4] .= -p.μ .* u[1:2] ./ hypot(u[1], u[2])^3
end

const all = (lorenz = (f! = lorenz!, start = (1, 0, 0), span = 2.0, parameters = (σ = 10.0, ρ = 28.0, β = 8 / 3)),
             kepler = (f! = kepler!, start = [1, 0, 0, 1], span = 2π, parameters = (μ = 1.0,)))

end

using .Solvers
import .Problems

steps = isempty(ARGS) ? 400 : parse(Int, ARGS[1])
for (name, problem) in pairs(Problems.all), method in (Euler(), RK4())
    println(rpad(name, 8), rpad(nameof(typeof(method)), 7), round.(solve(problem, method; steps); digits = 3) .+ 0.0)
end
heavier = merge(Problems.all.kepler, (parameters = (μ = 1.2,),))
method = RK4()
println(round.(solve(heavier, method; steps); sigdigits = 3), " after ", method.evaluations, " evaluations")
