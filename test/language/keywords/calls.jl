failure(f) = try f() catch e typeof(e) end
f(x; a = 1, b = a + x) = (x, a, b)
println((f(1), f(1; a = 5), f(1, b = 0), f(b = 0, 1, a = 2), f(1;))) # expect: ((1, 1, 2), (1, 5, 6), (1, 1, 0), (1, 2, 0), (1, 1, 2))
a = 7
struct Holder
    b::Int
end
println((f(0; a), f(0; Holder(3).b), f(0; :a => 4))) # expect: ((0, 7, 7), (0, 1, 3), (0, 4, 4))
println((f(0; Dict(:a => 2)...), f(0; [:a => 1, :b => 2]..., a = 9), f(0; a = 9, [(:a, 1)]...), f(0; []...), abs(-1; []...))) # expect: ((0, 2, 2), (0, 9, 2), (0, 1, 1), (0, 1, 1), 1)
println((failure(() -> f(1; c = 1)), failure(() -> abs(1; c = 1)))) # expect: (MethodError, MethodError)
required(; k) = k
println((required(k = 1), try required() catch e; (typeof(e), e.var) end)) # expect: (1, (UndefKeywordError, :k))
typed(; n::Int = 1) = n
println((typed(n = 2), failure(() -> typed(n = 2.0)))) # expect: (2, TypeError)
same_name(; a = a) = a
println((same_name(), same_name(a = 1))) # expect: (7, 1)
rest(; first = 0, others...) = (first, length(others), [k => v for (k, v) in others])
println((rest()[1:2], rest(x = 1, first = 2, y = 3))) # expect: ((0, 0), (2, 2, [:x => 1, :y => 3]))
forward(args...; options...) = f(args...; options...)
println((forward(1), forward(1; b = 3))) # expect: ((1, 1, 2), (1, 1, 3))
override(; options...) = f(0; a = 100, options...)
println((override(), override(a = 1), override(b = 1))) # expect: ((0, 100, 100), (0, 1, 1), (0, 100, 1))
inspect(; options...) = (keys(options), haskey(options, :p), get(options, :q, 0), options[:p], isempty(options))
println(inspect(p = 1)) # expect: ((:p,), true, 0, 1, false)
mixed(x, y = 2, more...; scale = 1) = scale * (x + y + length(more))
println((mixed(1), mixed(1; scale = 2), mixed(1, 1, 1, 1; scale = 3))) # expect: (3, 6, 12)
trace = Int[]
note(x) = (push!(trace, x); x)
f(b = note(1), note(2); a = note(3))
println(trace) # expect: [1, 2, 3]
generic(v::Vector{T}; start::T = zero(T)) where {T} = start + sum(v)
println((generic([1.5]), generic([1]; start = 2))) # expect: (1.5, 3)
only_keyword(; x::T = 1) where {T<:Real} = T
println((only_keyword(), only_keyword(x = 1.0))) # expect: (Int64, Float64)
kind(x::Int; k = 0) = :int
kind(x::String; k = 0) = :string
println((kind(1; k = 1), kind(""; k = 1))) # expect: (:int, :string)
function captured(; n = 1)
    bump = () -> (n += 1)
    bump()
    n
end
println((captured(), captured(n = 5))) # expect: (2, 6)
with_block(g, x; by = 1) = g(x) + by
result = with_block(2; by = 10) do x
    x^2
end
println(result) # expect: 14
down(n; total = 0) = n == 0 ? total : down(n - 1; total = total + n)
println(down(100)) # expect: 5050
