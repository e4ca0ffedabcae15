include_string(Main, """
v = [1, 2]; x = 2
@show map(x -> 2x, v) sort(v, by = x -> -x) sort(v; by = x -> -x)
@show x > 1 ? "y" : x > 0 ? 1 : 2
@show 1 - count(x -> x > 1, v) - sum((a, b) -> a, (); init = 0) + (x > 1 ? 1 : 2)
@show [i > 1 ? i : 0 for i in filter(i -> true, v) if any(j -> j > 0, v)]
@show !any(x -> x > 1, v) || all(x -> x, ()) || (() -> true)()
@show v |> x -> x[1]
try @assert all(x -> x > 1, v) catch e; println(e.msg) end
""", "input.jl")
# expect: map((x->begin
# expect:             #= input.jl:2 =#
# expect:             2x
# expect:         end), v) = [2, 4]
# expect: sort(v, by = (x->begin
# expect:                 #= input.jl:2 =#
# expect:                 -x
# expect:             end)) = [2, 1]
# expect: sort(v; by = (x->begin
# expect:                 #= input.jl:2 =#
# expect:                 -x
# expect:             end)) = [2, 1]
# expect: if x > 1
# expect:     "y"
# expect: else
# expect:     if x > 0
# expect:         1
# expect:     else
# expect:         2
# expect:     end
# expect: end = "y"
# expect: ((1 - count((x->begin
# expect:                         #= input.jl:4 =#
# expect:                         x > 1
# expect:                     end), v)) - sum(((a, b)->begin
# expect:                     #= input.jl:4 =#
# expect:                     a
# expect:                 end), (); init = 0)) + if x > 1
# expect:         1
# expect:     else
# expect:         2
# expect:     end = 1
# expect: [if i > 1
# expect:     i
# expect: else
# expect:     0
# expect: end for i = filter((i->begin
# expect:                     #= input.jl:5 =#
# expect:                     true
# expect:                 end), v) if any((j->begin
# expect:                 #= input.jl:5 =#
# expect:                 j > 0
# expect:             end), v)] = [0, 2]
# expect: !(any((x->begin
# expect:                     #= input.jl:6 =#
# expect:                     x > 1
# expect:                 end), v)) || (all((x->begin
# expect:                     #= input.jl:6 =#
# expect:                     x
# expect:                 end), ()) || ((()->begin
# expect:                 #= input.jl:6 =#
# expect:                 true
# expect:             end))()) = true
# expect: v |> (x->begin
# expect:             #= input.jl:7 =#
# expect:             x[1]
# expect:         end) = 1
# expect: all((x->begin
# expect:             #= input.jl:8 =#
# expect:             x > 1
# expect:         end), v)
