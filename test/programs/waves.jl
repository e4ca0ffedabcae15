# The wave equation on a square membrane, with views and fused broadcasts.
using Printf

Base.@kwdef struct Membrane{T<:AbstractFloat}
    n::Int = 64
    speed::T = 1.0
    damping::T = 0.001
    dt::T = 0.2
end

function pluck(m::Membrane{T}) where {T}
    xs = range(-1, 1; length = m.n)
    bump = @. exp(-20 * xs^2)
    return T.(bump .* reshape(bump, 1, :))
end

@views function laplacian!(out::Matrix, u::Matrix)
    @. out[2:end-1, 2:end-1] = u[1:end-2, 2:end-1] + u[3:end, 2:end-1] + u[2:end-1, 1:end-2] + u[2:end-1, 3:end] -
                               4 * u[2:end-1, 2:end-1]
    return out
end

function energy(u::Matrix, v::Matrix)
    kinetic = sum(abs2, v) / 2
    potential = (sum(abs2, diff(u; dims = 1)) + sum(abs2, diff(u; dims = 2))) / 2
    return (; kinetic, potential, total = kinetic + potential)
end

function simulate(m::Membrane, steps::Int)
    (; speed, damping, dt) = m
    u = pluck(m)
    v, force = zero(u), zero(u)
    for step in 1:steps
        laplacian!(force, u)
        v .+= dt .* (speed^2 .* force .- damping .* v)
        u .+= dt .* v
        u[[1, end], :] .= 0
        u[:, [1, end]] .= 0
        if step % (steps ÷ 4) == 0
            e = energy(u, v)
            @printf("step %6d  kinetic %.4f  potential %.4f  peak %.4f\n", step, e.kinetic, e.potential, maximum(abs.(u)))
        end
    end
    return u
end

steps = isempty(ARGS) ? 40 : parse(Int, ARGS[1])
u = simulate(Membrane(n = 48), steps)
println(count(u .> 0.05), " cells are raised; the rows that move most are ", sortperm(round.(vec(sum(abs, u; dims = 2)); digits = 6); rev = true)[1:2])
