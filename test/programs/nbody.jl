# Planets around a star, integrated with the leapfrog method. Argument: the number of steps.
using Printf

import Base: +, -, *, /

struct Vec3
    x::Float64
    y::Float64
    z::Float64
end

+(a::Vec3, b::Vec3) = Vec3(a.x + b.x, a.y + b.y, a.z + b.z)
-(a::Vec3, b::Vec3) = Vec3(a.x - b.x, a.y - b.y, a.z - b.z)
-(a::Vec3) = Vec3(-a.x, -a.y, -a.z)
*(k::Real, a::Vec3) = Vec3(k * a.x, k * a.y, k * a.z)
/(a::Vec3, k::Real) = (1 / k) * a
Base.zero(::Type{Vec3}) = Vec3(0, 0, 0)

dot(a::Vec3, b::Vec3) = a.x * b.x + a.y * b.y + a.z * b.z
cross(a::Vec3, b::Vec3) = Vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
norm(a::Vec3) = sqrt(dot(a, a))

function Base.show(io::IO, v::Vec3)
    print(io, "⟨", round(v.x, digits = 3), ", ", round(v.y, digits = 3), ", ", round(v.z, digits = 3), "⟩")
end

mutable struct Body
    name::String
    mass::Float64
    position::Vec3
    velocity::Vec3
end

const G = 4π^2

"A body on a nearly circular orbit of the given radius, tilted a little."
function planet(name, mass, radius; tilt = 0.0, boost = 1.0)
    speed = boost * sqrt(G / radius)
    Body(name, mass, Vec3(radius, 0, 0), Vec3(0, speed * sqrt(1 - tilt^2), speed * tilt))
end

function make_system()
    bodies = [
        planet("Cinder", 2e-7, 0.6, tilt = 0.12, boost = 1.05),
        planet("Harbor", 3e-6, 1.0),
        planet("Rust", 4e-7, 1.6; tilt = 0.03),
        planet("Giant", 9e-4, 5.0; tilt = -0.02, boost = 0.98),
    ]
    momentum = sum(b.mass * b.velocity for b in bodies)
    pushfirst!(bodies, Body("Star", 1.0, zero(Vec3), -momentum))
    return bodies
end

function kick!(bodies, dt)
    for i in eachindex(bodies), j in i+1:length(bodies)
        a, b = bodies[i], bodies[j]
        Δ = b.position - a.position
        pull = G * dt * Δ / norm(Δ)^3
        a.velocity += b.mass * pull
        b.velocity -= a.mass * pull
    end
end

function drift!(bodies, dt)
    foreach(bodies) do body
        body.position += dt * body.velocity
    end
end

function energy(bodies)
    kinetic = sum(b -> 0.5b.mass * dot(b.velocity, b.velocity), bodies)
    potential = 0.0
    for (i, a) in enumerate(bodies), b in bodies[i+1:end]
        potential -= G * a.mass * b.mass / norm(a.position - b.position)
    end
    kinetic + potential
end

angular_momentum(bodies) = reduce(+, [b.mass * cross(b.position, b.velocity) for b in bodies])

function main(steps; dt = 0.001)
    bodies = make_system()
    start = energy(bodies)
    nearest = fill(Inf, length(bodies))
    for step in 1:steps
        drift!(bodies, dt / 2)
        kick!(bodies, dt)
        drift!(bodies, dt / 2)
        for k in 2:length(bodies)
            nearest[k] = min(nearest[k], norm(bodies[k].position - bodies[1].position))
        end
        step % (steps ÷ 4) == 0 && @printf("year %8.2f  energy %.9f\n", step * dt, energy(bodies))
    end
    println("energy kept: ", abs(energy(bodies) / start - 1) < 1e-6)
    @printf("angular momentum %.6e\n", norm(angular_momentum(bodies)))
    for (body, distance) in zip(bodies, nearest)
        println(rpad(body.name, 8), body.position, isfinite(distance) ? " nearest $(round(distance; digits = 4))" : "")
    end
end

main(isempty(ARGS) ? 2000 : parse(Int, ARGS[1]))
