pick(::Union{Int,String}) = :narrow
pick(::Union{Nothing,Real}) = :wide
println(pick(1), " ", pick(1.0)) # expect: narrow wide
tied(::Union{Int,String}) = 1
tied(::Union{Int,Nothing}) = 2
println(try tied(1) catch e; typeof(e) end) # expect: MethodError
