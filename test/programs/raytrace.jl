# A ray tracer that draws in characters, on tuples for vectors. Argument: rays per character, each way.

const V = NTuple{3,Float64}

⊕(a::V, b::V) = (a[1] + b[1], a[2] + b[2], a[3] + b[3])
scaled(a::V, k) = map(x -> x * k, a)
minus(a::V, b::V) = a ⊕ scaled(b, -1)
inner(a::V, b::V) = sum(map(*, a, b))
unit(a::V) = scaled(a, inv(sqrt(inner(a, a))))

struct Ray
    origin::V
    direction::V
end
at(ray::Ray, t) = ray.origin ⊕ scaled(ray.direction, t)

abstract type Material end
struct Matte <: Material
    shade::Float64
end
struct Mirror <: Material
    loss::Float64
end
struct Tiles{A<:Material,B<:Material} <: Material
    even::A
    odd::B
end

abstract type Shape end
struct Sphere{M<:Material} <: Shape
    centre::V
    radius::Float64
    material::M
end
struct Floor{M<:Material} <: Shape
    height::Float64
    material::M
end

"""
    distance(shape, ray)

How far along `ray` it first meets `shape`, or `nothing`.
"""
function distance(s::Sphere, ray::Ray)
    offset = minus(ray.origin, s.centre)
    b = inner(offset, ray.direction)
    discriminant = b^2 - inner(offset, offset) + s.radius^2
    discriminant < 0 && return nothing
    t = -b - √discriminant
    t > 1e-6 ? t : nothing
end

function distance(f::Floor, ray::Ray)
    t = (f.height - ray.origin[2]) / ray.direction[2]
    1e-6 < t < 40 ? t : nothing
end

normal(s::Sphere, point) = unit(minus(point, s.centre))
normal(::Floor, _) = (0.0, 1.0, 0.0)

function nearest(scene, ray)
    best, hit = Inf, nothing
    for shape in scene
        t = distance(shape, ray)
        if t !== nothing && t < best
            best, hit = t, shape
        end
    end
    hit, best
end

const SUN = unit((-1.0, 2.0, -1.5))

function shade(m::Matte, scene, point, facing, ray, bounces)
    blocker, _ = nearest(scene, Ray(point, SUN))
    m.shade * (0.2 + (isnothing(blocker) ? 0.8max(0, inner(facing, SUN)) : 0))
end

function shade(m::Mirror, scene, point, facing, ray, bounces)
    reflected = minus(ray.direction, scaled(facing, 2inner(ray.direction, facing)))
    (1 - m.loss) * trace(scene, Ray(point, reflected), bounces - 1)
end

function shade(m::Tiles, scene, point, rest...)
    x, _, z = point
    shade(iseven(floor(Int, x) + floor(Int, z)) ? m.even : m.odd, scene, point, rest...)
end

function trace(scene, ray, bounces = 3)::Float64
    shape, t = nearest(scene, ray)
    (shape === nothing || bounces == 0) && return 0
    point = at(ray, t)
    shade(shape.material, scene, point, normal(shape, point), ray, bounces)
end

function render(scene; columns = 56, rows = 18, rays = 1)
    image = Array{Float64}(undef, rows, columns)
    offsets = [(k - 0.5) / rays for k in 1:rays]
    for row in 1:rows, column in 1:columns
        image[row, column] = sum(
            trace(scene, Ray((0, 0.4, -4), unit(((column - dx) / columns - 0.5, 0.27 - 0.65(row - dy) / rows, 0.8))))
            for dx in offsets, dy in offsets) / rays^2
    end
    image
end

scene = Shape[
    Sphere((-1.1, 0.0, 0.5), 1.0, Matte(1)),
    Sphere((1.2, 0.0, 1.0), 1.0, Mirror(0.15)),
    Floor(-1.0, Tiles(Matte(0.8), Matte(0.25))),
]
image = render(scene, rays = isempty(ARGS) ? 1 : parse(Int, ARGS[1]))
ramp = collect(" .:-=+*#%@")
for row in 1:size(image, 1)
    println(rstrip(String([ramp[clamp(1 + floor(Int, 10value), 1, 10)] for value in image[row, :]])))
end
println("brightness ", round(sum(image) / length(image), digits = 5), ", brightest ", round(maximum(image), digits = 3))
println(typeof(scene[3]), " ", scene[1])
