# Library functions that work in place give the same results as those that allocate.
d = Dict(string(i) => [i] for i in 1:20)
empty!(d)
d["7"] = [0]
println((length(d), haskey(d, "3"), collect(d))) # expect: (1, false, ["7" => [0]])

println(sort!(collect(40:-1:1)) == 1:40) # expect: true
println(sort!(collect(40:-1:1); by = x -> x ÷ 2)[1:5]) # expect: [1, 3, 2, 5, 4]

v = [1, 2, 3]
println(cumsum!(v, v), cumsum!(zeros(2), [0.5, 1.0])) # expect: [1, 3, 6][0.5, 1.5]
println((evalpoly(2, (1, 2, 3)), evalpoly(2.0, (7,)))) # expect: (17, 7)
println((tryparse(Float64, "x"), parse(Float64, "-0.0"), parse(Float64, "NaN"))) # expect: (nothing, -0.0, NaN)

shadowed(Val) = Val(4)
println((Val(4), shadowed(-))) # expect: (Val{4}(), -4)
