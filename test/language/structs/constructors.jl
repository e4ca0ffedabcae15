failure(f) = try f() catch e typeof(e) end
struct Point
    x::Float64
    y::Float64
end
println((Point(1, 2), failure(() -> Point("a", 1)), failure(() -> Point(1)), Point(1, 2) === Point(1.0, 2.0))) # expect: (Point(1.0, 2.0), MethodError, MethodError, true)
Point(x) = Point(x, x)
Point(; x = 0, y = 0) = Point(x, y)
println((Point(3), Point(y = 1))) # expect: (Point(3.0, 3.0), Point(0.0, 1.0))
struct Loose; a; b end
struct Empty end
println((Loose(1, "b"), Empty(), Empty() === Empty())) # expect: (Loose(1, "b"), Empty(), true)
abstract type Shape{T<:Real} end
struct Square{T<:Real} <: Shape{T}
    side::T
end
println((Square(1), Square{Float64}(1), Square(1) isa Shape{Int}, failure(() -> Square("a")), failure(() -> Square{String}))) # expect: (Square{Int64}(1), Square{Float64}(1.0), true, MethodError, TypeError)
struct Tagged{Tag,T}
    value::T
end
println((Tagged{:m,Int}(1.0), failure(() -> Tagged(1)))) # expect: (Tagged{:m, Int64}(1), MethodError)
struct Wrapper{T,V<:AbstractVector{T}}
    items::V
end
println(typeof(Wrapper([1]))) # expect: Wrapper{Int64, Vector{Int64}}
struct Even
    n::Int
    Even(n) = iseven(n) ? new(n) : throw(ArgumentError("odd"))
    function Even()
        make = () -> new(0.0)
        make()
    end
end
println((Even(2), Even(), failure(() -> Even(1)))) # expect: (Even(2), Even(0), ArgumentError)
mutable struct Link{T}
    value::T
    next::Union{Nothing,Link{T}}
    Link{T}(value) where {T} = new(value, nothing)
    Link(value::T, next) where {T} = new{T}(value, next)
end
chain = Link(1, Link{Int}(2.0))
println((chain.next.value, chain.next.next, failure(() -> Link(1)))) # expect: (2, nothing, MethodError)
mutable struct Ring
    id::Int
    next::Ring
    Ring(id) = (ring = new(id); ring.next = ring; ring)
    Ring() = new()
end
println((Ring(1).next.next.id, failure(() -> Ring().next))) # expect: (1, UndefRefError)
struct Spread
    a::Int
    b::Float64
    Spread(values...) = new(values...)
end
println(Spread(1, 2)) # expect: Spread(1, 2.0)
struct Stack{T}
    items::Vector{T}
end
Stack{T}() where {T} = Stack{T}(T[])
Stack() = Stack{Any}()
println((Stack{Int}(), Stack(), Stack([1]))) # expect: (Stack{Int64}(Int64[]), Stack{Any}(Any[]), Stack{Int64}([1]))
mutable struct Account
    balance::Float64
    owner
end
account = Account(1, "a")
account.balance += 2; account.owner = :b
println((account, failure(() -> account.balance = "x"), failure(() -> account.other), failure(() -> Point(1).x = 2))) # expect: (Account(3.0, :b), MethodError, FieldError, ErrorException)
struct Polynomial{T}
    coefficients::Vector{T}
end
(p::Polynomial)(x) = sum(c * x^(i - 1) for (i, c) in enumerate(p.coefficients))
(p::Polynomial{T})(; at = 0) where {T} = (T, p(at))
(::Empty)(x = 1) = x
println((Polynomial([1, 2])(3), Polynomial([1, 2])(at = 1), Empty()(), map(Polynomial([0, 2]), [1, 2]))) # expect: (7, (Int64, 3), 1, [2, 4])
