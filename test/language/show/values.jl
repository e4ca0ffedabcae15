# `show` and `print` of structs, containers, types and exceptions.
check(values...) = println(join(map(repr, values), "  "))
message(f) = try f(); println("no error") catch e; println(first(split(sprint(showerror, e), '\n'))) end

struct Point{T}
    x::T
    y::T
end
mutable struct Link
    name::String
    next::Union{Nothing,Link}
end
struct Empty end
abstract type Shape end
struct Circle <: Shape
    r::Float64
end
struct Square <: Shape
    side::Int
end
check(Point(1, 2), Point("a", "b"), [Point(1.5, 2.0)], Link("a", Link("b", nothing)), Empty(), [Empty()], [Circle(1), Square(2)], Dict(1 => Circle(2)), (Circle(1), 'c'))
# expect: Point{Int64}(1, 2)  Point{String}("a", "b")  Point{Float64}[Point{Float64}(1.5, 2.0)]  Link("a", Link("b", nothing))  Empty()  [Empty()]  Shape[Circle(1.0), Square(2)]  Dict{Int64, Circle}(1 => Circle(2.0))  (Circle(1.0), 'c')
check((l = Link("a", nothing); l.next = l), (v = Any[1]; push!(v, v)), Ref(1), Ref{Any}("a"), Point([true], [false]), Point(0x01, 0x02), Set([Square(1)]))
# expect: Link("a", Link(#= circular reference @-1 =#))  Any[1, Any[#= circular reference @-1 =#]]  Base.RefValue{Int64}(1)  Base.RefValue{Any}("a")  Point{Vector{Bool}}(Bool[1], Bool[0])  Point{UInt8}(0x01, 0x02)  Set(Square[Square(1)])
check([[1, 2], Int[]], [Int32[1]], Any[[1], "a", :b, 1.0, true], [(1, "a")], [(1, true)], [1 => [2]], [Dict(1 => 2)], [Set([1])], [[true]], Vector{Any}[[1]], [0x01 => 1])
# expect: [[1, 2], Int64[]]  Vector{Int32}[[1]]  Any[[1], "a", :b, 1.0, true]  [(1, "a")]  Tuple{Int64, Bool}[(1, 1)]  [1 => [2]]  [Dict(1 => 2)]  Set{Int64}[Set([1])]  Vector{Bool}[[1]]  Vector{Any}[[1]]  Pair{UInt8, Int64}[0x01 => 1]
check(Dict(1 => Dict(2 => 3)), Dict("a" => Any[1]), Dict(1 => Set([2])), Dict(1 => Int[]), Dict{Int,Vector{Any}}(1 => []), [split("a")], Dict(split("a")[1] => 1), Real[1, 2.0], [1:2])
# expect: Dict(1 => Dict(2 => 3))  Dict{String, Vector{Any}}("a" => [1])  Dict{Int64, Set{Int64}}(1 => Set([2]))  Dict(1 => [])  Dict{Int64, Vector{Any}}(1 => [])  Vector{SubString{String}}[["a"]]  Dict{SubString{String}, Int64}("a" => 1)  Real[1, 2.0]  UnitRange{Int64}[1:2]
check(Vector[[1]], Dict{String,Vector}("a" => [1]), Tuple[(1, true)], Pair[1 => true], Dict[Dict(1 => 2)], Set[Set([1])], [π], Tuple{Vararg{Float64}}[(1, 2)])
# expect: Vector[[1]]  Dict{String, Vector}("a" => [1])  Tuple[(1, true)]  Pair[1 => true]  Dict[Dict(1 => 2)]  Set[Set([1])]  [π]  Tuple{Vararg{Float64}}[(1.0, 2.0)]
check(Tuple{Int,Int,Float64}[(1, 2, 3)], NTuple{4,Float64}[(1, 2, 3, 4)], Set{Any}([true]), Union{Int,Float64}[1], Dict{Symbol,Function}(:a => sin))
# expect: [(1, 2, 3.0)]  [(1.0, 2.0, 3.0, 4.0)]  Set(Any[true])  Union{Float64, Int64}[1]  Dict{Symbol, Function}(:a => sin)
check(Int, Vector{Int}, Matrix{Any}, Dict{String,Vector{Int}}, Union{Int,Nothing}, Tuple{Int,String}, Point, Vector{<:Real}, typeof(sin), BitVector, [Int, String], Array{Int,3})
# expect: Int64  Vector{Int64}  Matrix{Any}  Dict{String, Vector{Int64}}  Union{Nothing, Int64}  Tuple{Int64, String}  Point  Vector{<:Real}  typeof(sin)  BitVector  DataType[Int64, String]  Array{Int64, 3}
check(sin, +, [sin], nothing, Main, string(sin), CartesianIndex(1, 2), C_NULL, typeof(view([1], 1:1)) <: AbstractVector{Int}, summary([1]), summary(Dict(1 => 2)))
# expect: sin  +  [sin]  nothing  Main  "sin"  CartesianIndex(1, 2)  Ptr{Nothing}(0x0000000000000000)  true  "1-element Vector{Int64}"  "Dict{Int64, Int64} with 1 entry"
check(fieldnames(Link), fieldtype(Link, :name), nameof(Point{Int}), supertype(Circle), isbits(Point(1, 2)), ismutable(Link("", nothing)), hasfield(Link, :x), getfield(Point(1, 2), :y))
# expect: (:name, :next)  String  :Point  Shape  true  true  false  2
println("a", 'b', :c, 1.0, ["a"], ('b',), Point('x', 'y'), 0x10, [0x10], nothing, 1 => "a")
# expect: abc1.0["a"]('b',)Point{Char}('x', 'y')16UInt8[0x10]nothing1 => "a"
Base.show(io::IO, c::Circle) = print(io, "○", c.r)
check(Circle(1), [Circle(1)], "$(Circle(2))", Point(Circle(1), Circle(2)), Dict(Circle(1) => 1), lpad(Circle(1), 6))
# expect: ○1.0  Circle[○1.0]  "○2.0"  Point{Circle}(○1.0, ○2.0)  Dict{Circle, Int64}(○1.0 => 1)  "  ○1.0"
check(repr(1 / 3; context = :compact => true), sprint(show, [1e-7 / 3, 123456.789]; context = :compact => true), repr(collect(1:30); context = :limit => true))
# expect: "0.333333"  "[3.33333e-8, 1.23457e5]"  "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10  …  21, 22, 23, 24, 25, 26, 27, 28, 29, 30]"
@show 1 + 1 # expect: 1 + 1 = 2
struct Trouble <: Exception
    code::Int
end
check(ErrorException("a"), ArgumentError("b"), KeyError(:k), DivideError(), Trouble(1), DomainError(1, "x"), AssertionError("c"))
# expect: ErrorException("a")  ArgumentError("b")  KeyError(:k)  DivideError()  Trouble(1)  DomainError(1, "x")  AssertionError("c")
message(() -> throw(Trouble(1))) # expect: Trouble(1)
Base.showerror(io::IO, t::Trouble) = print(io, "trouble ", t.code)
message(() -> throw(Trouble(1))) # expect: trouble 1
message(() -> error("a", 1, :b)) # expect: a1b
message(() -> throw(DomainError(-1, "no"))) # expect: DomainError with -1:
message(() -> @assert 1 > 2) # expect: AssertionError: 1 > 2
message(() -> 1::String) # expect: TypeError: in typeassert, expected String, got a value of type Int64
message(() -> (1 ? 2 : 3)) # expect: TypeError: non-boolean (Int64) used in boolean context
message(() -> Point(1, 2).z) # expect: FieldError: type Point has no field `z`, available fields: `x`, `y`
message(() -> Point(1, 2.0)) # expect: MethodError: no method matching Point(::Int64, ::Float64)
message(() -> length(Empty())) # expect: MethodError: no method matching length(::Empty)
message(() -> [1](2)) # expect: MethodError: objects of type Vector{Int64} are not callable
message(() -> throw(DimensionMismatch("x"))) # expect: DimensionMismatch: x
