struct Point{N,T}
    at::NTuple{N,T}
end
const Flat{T} = Point{2,T}
println(Point((1, 2)), " ", Point((1, 2, 3)), " ", Flat, " ", Point)
# expect: Flat{Int64}((1, 2)) Point{3, Int64}((1, 2, 3)) Flat Point
const Cell = Point{2,Int}
println(Point((1, 2)), " ", Point((1.0, 2.0)))
# expect: Point{2, Int64}((1, 2)) Flat{Float64}((1.0, 2.0))
const Space = Point{3,Float64}
println([Point((1.0, 2.0, 3.0))])
# expect: Space[Space((1.0, 2.0, 3.0))]
display(Space)
# expect: Space (alias for Point{3, Float64})

struct Number1
    value::Int
end
struct Name end
const Term = Union{Number1,Name}
const Same = Name
const Names = Vector{Name}
println(Term[Name()], " ", Union{Term,Nothing}, " ", Union{Name,Nothing}, " ", Names)
# expect: Term[Name()] Union{Nothing, Term} Union{Nothing, Name} Vector{Name}

println([[Name()], [Number1(1)]], Set[Set([1])], " ", eltype(Vector), " ", eltype(Array{Int}))
# expect: Vector[[Name()], Number1[Number1(1)]]Set[Set([1])] Any Int64
println([nothing, true], map(identity, Any[(1, nothing), (1, 2)]))
# expect: Union{Nothing, Bool}[nothing, 1]Tuple{Int64, Any}[(1, nothing), (1, 2)]
println(typeof(stacktrace()), " ", Iterators, " ", Colon(), " ", CartesianIndex(1))
# expect: Vector{Base.StackTraces.StackFrame} Base.Iterators Colon() CartesianIndex(1,)
println(summary(view([1 2], 1, :)))
# expect: 2-element view(::Matrix{Int64}, 1, :) with eltype Int64

struct Scale <: Function
    by::Int
end
println(Scale(2), " ", [Scale(3)], " ", abs ∘ sin, " ", !isodd)
# expect: Scale(2) Scale[Scale(3)] abs ∘ sin !isodd
