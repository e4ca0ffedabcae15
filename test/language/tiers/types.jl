# How types are related, chosen and spelled.
abstract type Animal end
abstract type Box{T} <: Animal end
struct Cat <: Animal end
struct One{T<:Real} <: Box{T}
    item::T
end
struct Two{A,B}
    a::A
    b::B
end
attempt(f) = try f() catch e; typeof(e) end

println(Any[Vector, Vector{<:Real}, Dict{String}, Two{Int}, Two{<:Real,Int}, Two{T,T} where T, Type{Int}, One]) # expect: Any[Vector, Vector{<:Real}, Dict{String}, Two{Int64}, Two{<:Real, Int64}, Two{T, T} where T, Type{Int64}, One]
println(Any[Union{Int,Nothing,String,Float64}, Tuple{Int,Vararg{Real}}, NTuple{5,Int}, Tuple{}, Union{}, Array{Int,3}]) # expect: Any[Union{Nothing, Float64, Int64, String}, Tuple{Int64, Vararg{Real}}, NTuple{5, Int64}, Tuple{}, Union{}, Array{Int64, 3}]
println(Any[Two{A,Int} where A, Vector{Vector}, Tuple{T,T} where T<:Real, Array{Int}]) # expect: Any[Two{A, Int64} where A, Vector{Vector}, Tuple{T, T} where T<:Real, Array{Int64}]
println(Any[typeof(sin), typeof((1, Int)), supertype(One{Int}), supertype(One), typeof(One), eltype([1, nothing])]) # expect: Any[typeof(sin), Tuple{Int64, DataType}, Box{Int64}, Box{T} where T<:Real, UnionAll, Union{Nothing, Int64}]
println(Any[typejoin(Int, Float64), typejoin(One{Int}, Cat), typejoin(One{Int}, One{Float64}), typejoin(Tuple{Int}, Tuple{Int,Bool})]) # expect: Any[Real, Animal, One, Tuple{Int64, Vararg{Bool}}]
println(Int[Vector{Int} <: Vector{Real}, Vector{Int} <: Vector{<:Real}, Tuple{Int} <: Tuple{Real}, One{Int} <: Box{Int},
            One <: Box, Box <: One, Vector{Vector} <: (Vector{Vector{T}} where T), Tuple{Int,Bool} <: (Tuple{T,T} where T),
            Int isa Type{<:Real}, Union{Int,Bool} <: Integer, Tuple{Int,Int} <: NTuple{2,Integer}, Tuple{} <: Tuple{Vararg{Int}},
            Vector{Union{Int,Nothing}} <: (Vector{Union{T,Nothing}} where T), Tuple{Union{Int,Bool}} <: Union{Tuple{Int},Tuple{Bool}}]) # expect: [0, 1, 1, 1, 1, 0, 0, 0, 1, 1, 1, 1, 1, 1]
println(attempt(() -> One{String}), " ", attempt(() -> Two{Int,Int,Int}), " ", attempt(() -> Int{1}), " ", attempt(() -> One("a"))) # expect: TypeError ErrorException TypeError MethodError

a(x::T, y::T) where T = 1
a(x, y) = 2
a(x::Int, y::Integer) = 3
a(x::Real, y::Float64) = 4
println(Any[a("", ""), a("", 1), a(1, true), attempt(() -> a(1, 1)), attempt(() -> a(1.0, 1.0)), a(Int, Bool), a(Int, Vector)]) # expect: Any[1, 2, 3, 3, 4, 1, 2]

b(x::AbstractVector{Int}) = 1
b(x::Vector) = 2
b(x::Vector{<:AbstractFloat}) = 3
b(x::Union{String,Vector{Bool}}) = 4
b(x::AbstractString) = 5
println(Any[attempt(() -> b([1])), b(1:2), b([1.0]), attempt(() -> b([true])), attempt(() -> b("")), b([""])]) # expect: Any[2, 1, 3, 4, 4, 2]

c(x...) = 1
c(x::Int...) = 2
c(x::Int, y...) = 3
c(x::Real, y::Real) = 4
c(x::String) = 5
println(Any[attempt(c), attempt(() -> c(1)), attempt(() -> c(1, 2)), c(1, ""), c(""), c(1.0)]) # expect: Any[2, 2, 2, 3, 5, 1]

d(x::Int, y) = 1
d(x, y::Int) = 2
println(Any[d(1, ""), d("", 1), attempt(() -> d(1, 1)), attempt(() -> d("", ""))]) # expect: Any[1, 2, MethodError, MethodError]

e(::Type{T}) where {T<:Integer} = T
e(::Type{<:Box{T}}) where T = T
e(::Type) = :type
e(::DataType) = :data
e(x::Union{T,Nothing}, y::Vector{T}) where T = T
e(::NTuple{N,T}, ::Val{N}) where {N,T} = (N, T)
println(Any[e(Int), e(One{Float64}), e(Vector), attempt(() -> e(String)), e(nothing, [1]), e(1, Real[]), e((1, 2), Val(2)), attempt(() -> e((1, 2), Val(3)))]) # expect: Any[Int64, Float64, :type, :data, Int64, Real, (2, Int64), MethodError]

g(x::T, v::Vector{T}) where T = 1
g(x::Int, v::Vector) = 2
g(x::Animal, v::Cat) = 3
g(x::Union{Cat,Nothing}, v::Cat) = 4
g(x::Two{T,T}, v) where T = 5
g(x::Two, v) = 6
g(x::Two{Int}, v) = 7
println(Any[attempt(() -> g(1, [1])), g(1.0, [1.0]), attempt(() -> g(Cat(), Cat())), g(nothing, Cat()), g(Two("", ""), 0), g(Two("", 1), 0)]) # expect: Any[2, 1, 4, 4, 5, 6]

h(::Type{<:Tuple{T,Vararg{T}}}) where T = T
h(::Type) = :other
println(Any[h(Tuple{Int,Int}), h(Tuple{Int,String})]) # expect: Any[Int64, :other]
