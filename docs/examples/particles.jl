# Particles on springs. Giving `position` the type Float64 makes it many times faster:
#     build/bin/lapse profile docs/examples/particles.jl

mutable struct Particle
    position
    speed::Float64
end

function step!(particles::Vector{Particle}, seconds::Float64)
    for particle in particles
        particle.speed -= particle.position * seconds
        particle.position += particle.speed * seconds
    end
end

function main()
    particles = [Particle(i / 1000, 0.0) for i in 1:1000]
    for _ in 1:6000
        step!(particles, 0.001)
    end
    println("last at ", round(particles[end].position, digits = 3))
end

main()
