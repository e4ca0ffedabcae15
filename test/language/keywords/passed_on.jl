named(; options...) = values(options)
add(a; b = 1) = a + b
println(named(), named(a = "x"), named(a = 1, b = 2.0), named(a = 1)[:a], sum(named(a = 1, b = 2)))
# expect: NamedTuple()(a = "x",)(a = 1, b = 2.0)13
println(add(1; named(b = 5)...), " ", (abs ∘ add)(1; b = -5))
# expect: 6 4
