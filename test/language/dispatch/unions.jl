pick(::Union{Int,String}) = :narrow
pick(::Union{Nothing,Real}) = :wide
println(pick(1), " ", pick(1.0)) # expect: narrow wide
tied(::Union{Int,String}) = 1
tied(::Union{Int,Nothing}) = 2
println(try tied(1) catch e; typeof(e) end) # expect: MethodError

# A union of numbers is a subtype of each bound that its members are.
mixed = Union{Int,Float64}[1, 2.5]
println(sum(mixed), " ", prod(empty(mixed)), " ", zeros(eltype(mixed), 1))
# expect: 3.5 1 Union{Float64, Int64}[0]
println(try typemax(Union{Int,Int32}) catch; "no such number" end) # expect: no such number
