# Two methods that both apply: one is the more specific, or the call is an error.
chosen(f, arguments...) = try f(arguments...) catch e; e isa MethodError ? :ambiguous : rethrow() end

crossed(a::Any, b::Int) = 1
crossed(a::Integer, rest...) = 2
println(chosen(crossed, 1, 1), " ", chosen(crossed, 1.0, 1), " ", chosen(crossed, 1, 1.0))
# expect: ambiguous 1 2

overlapping(a::Signed, b::Union{Int,Float64}) = 1
overlapping(a::Real, b::Union{Int,String}) = 2
println(chosen(overlapping, 1, 1), " ", chosen(overlapping, 1, 1.0)) # expect: ambiguous 1

fixed(a::Int, b::Int) = 1
fixed(rest::Int...) = 2
println(chosen(fixed, 1, 1), " ", chosen(fixed, 1)) # expect: 1 2

narrower(a::Real) = 1
narrower(rest::Int...) = 2
println(chosen(narrower, 1), " ", chosen(narrower, 1.0)) # expect: 2 1

tails(rest::Type...) = 1
tails(a::Type{Int}, rest::Real...) = 2
println(chosen(tails, Int), " ", chosen(tails, Bool)) # expect: 2 1

rank(a::AbstractArray{Int}) = 1
rank(a::AbstractVector{T}) where {T} = 2
println(chosen(rank, [1]), " ", chosen(rank, [1 2])) # expect: 2 1

struct Both{A,B} end
halves(::Both{Int}, n::Int) = 1
halves(::Both{<:Any,Int}, n::Real) = 2
println(chosen(halves, Both{Int,Int}(), 1)) # expect: ambiguous
