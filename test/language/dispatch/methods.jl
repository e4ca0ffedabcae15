failure(f) = try f() catch e typeof(e) end
kind(x) = :any
kind(x::Number) = :number
kind(x::Integer) = :integer
kind(x::Union{String,Symbol}) = :text
kind(::Nothing) = :nothing
kind(::Vector{<:Real}) = :reals
kind(::Vector{Int}) = :ints
kind(::Vector) = :vector
kind(::Tuple{Int,Any}) = :pair
kind(::Type{Int}) = :Int
kind(::Type{<:AbstractFloat}) = :float_type
kind(::typeof(sin)) = :sin
kind(::Function) = :function
kind(::Val{N}) where {N} = N
println(map(kind, ('c', 1.0, true, "", :a, nothing, [1.0], [1], [""], (1, 2), (1.0, 2), Int, Float64, String, sin, cos, Val(3)))) # expect: (:any, :number, :integer, :text, :text, :nothing, :reals, :ints, :vector, :pair, :any, :Int, :float_type, :any, :sin, :function, 3)
same(a::T, b::T) where {T} = true
same(a, b) = false
println((same(1, 2), same(1, 2.0))) # expect: (true, false)
inner(::Vector{Vector{T}}) where T<:Real = T
nested(::Dict{K,V}) where {K} where {V} = (K, V)
bounded(a::T, b::S) where {T<:Real,S<:AbstractVector{T}} = S
println((inner([[1]]), nested(Dict(1 => "")), bounded(1, 1:2), failure(() -> bounded(1.0, 1:2)))) # expect: (Int64, (Int64, String), UnitRange{Int64}, MethodError)
clash(a::Int, b) = 1
clash(a, b::Int) = 2
println((clash(1, ""), clash("", 1), failure(() -> clash(1, 1)))) # expect: (1, 2, MethodError)
clash(a::Int, b::Int) = 3
println(clash(1, 1)) # expect: 3
arity(xs...) = :many
arity(x) = :one
arity(x::Int, xs::Int...) = :ints
println((arity(), arity(""), arity(1, 2), arity(1, ""))) # expect: (:many, :one, :ints, :many)
abstract type Animal end
struct Dog <: Animal end
struct Cat <: Animal end
meets(::Animal, ::Animal) = "ignores"
meets(::Dog, ::Cat) = "chases"
println([meets(a, b) for a in Animal[Dog(), Cat()] for b in (Dog(), Cat())]) # expect: ["ignores", "chases", "ignores", "ignores"]
println(([1] isa Vector{<:Real}, [1] isa Vector{Real}, [1] isa (Vector{T} where {T<:Integer}), Vector{Int} <: Vector{T} where T)) # expect: (true, false, true, true)
println((Tuple{(Int, String)...}, Union{Int,Nothing} == Union{Nothing,Int}, failure(() -> 1::String))) # expect: (Tuple{Int64, String}, true, TypeError)
struct Countdown
    from::Int
end
Base.iterate(c::Countdown, n = c.from) = n == 0 ? nothing : (n, n - 1)
Base.length(c::Countdown) = c.from
Base.getindex(c::Countdown, i) = c.from - i + 1
Base.lastindex(c::Countdown) = c.from
Base.:^(c::Countdown, n::Int) = Countdown(c.from^n)
first_two(c) = ((a, b) = c; (a, b))
println(([x for x in Countdown(3)], first_two(Countdown(5)), Countdown(4)[end], max(Countdown(3)...), Countdown(2)^3)) # expect: ([3, 2, 1], (5, 4), 1, 3, Countdown(8))
