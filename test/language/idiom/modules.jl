# Modules of the program's own.
module Shapes
using Printf
export Circle, area, made, describe

"A documented constant."
const UNIT = 1.0
made = 0

abstract type Shape end
struct Circle <: Shape
    r::Float64
end
struct Hidden{T}
    value::T
end
@enum Kind round_kind square_kind

area(c::Circle) = (global made += 1; 3 * c.r^2)
describe(c) = @sprintf("%.1f", area(c))
secret() = :secret
__init__() = println("Shapes is ready")

module Solids
using ..Shapes
import ..Shapes: area
struct Ball end
area(::Ball) = 4 * area(Circle(Shapes.UNIT))
end

include("module_part.jl")
end

module Other
export describe, twice
describe(x) = "other"
twice(x) = 2x
end

using .Shapes
import .Other
using .Other: twice

count_made() = made
println(area(Circle(2.0)), " ", count_made(), " ", area(Shapes.Solids.Ball()), " ", count_made(), " ", Shapes.secret())
println(Circle(1.0), " ", Shapes.Hidden(1), " ", Shapes.Solids.Ball(), " ", [Shapes.Hidden(1)], " ", Shapes, " ", Shapes.Solids)
println(describe(Circle(1.0)), " ", Other.describe(1), " ", twice(2), " ", Shapes.from_part(), " ", nameof(Shapes), " ", parentmodule(Shapes.Solids))
println(isdefined(Main, :secret), isdefined(Shapes, :secret), " ", Shapes.round_kind, " ", repr(Shapes.round_kind), " ", typeof(Shapes))

Shapes.area(x::Int) = x
Shapes.made = 100
println(area(7), " ", made, " ", sum(count_made() for _ in 1:100_000))
println(try secret() catch e; typeof(e) end)

module Left
export clash
clash() = 1
end
module Right
export clash
clash() = 2
end
using .Left, Main.Right
println(try clash() catch e; typeof(e) end)
import Base.+
import Base.==
+(a::Circle, b::Circle) = Circle(a.r + b.r)
println(Circle(1) + Circle(2))
