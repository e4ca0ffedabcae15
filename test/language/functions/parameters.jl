failure(f) = try f() catch e typeof(e) end
optional(a, b = 2, c = a + b) = (a, b, c)
println((optional(1), optional(1, 5), optional(1, 5, 0), failure(optional))) # expect: ((1, 2, 3), (1, 5, 6), (1, 5, 0), MethodError)
fresh(v = Int[]) = push!(v, 1)
println((fresh(), fresh())) # expect: ([1], [1])
gather(first, rest...) = (first, rest)
println((gather(1), gather(1, 2, 3), gather([1, 2]..., 3, (4, 5)..., "ab"...), gather((1 => 2)...))) # expect: ((1, ()), (1, (2, 3)), (1, (2, 3, 4, 5, 'a', 'b')), (1, (2,)))
both(a = 1, rest::Int...) = (a, rest)
println((both(), both(2), both(2, 3), failure(() -> both(1, 2.0)))) # expect: ((1, ()), (2, ()), (2, (3,)), MethodError)
counted(xs::Vararg{Int,N}) where {N} = N
println((counted(), counted(1, 2))) # expect: (0, 2)
patterns((a, b), (c, (d, e)) = (1, (2, 3))) = a + b + c + d + e
println(patterns([10, 20])) # expect: 36
unnamed(::Int, ::Any, ::Any, ::Type{T} = Int) where {T} = T
println((unnamed(1, 2, 3), unnamed(1, 2, 3, String))) # expect: (Int64, String)
function converted(x)::Float64
    x > 0 && return x
    helper = () -> 1
    x == 0 ? helper() : "no"
end
println((converted(2), converted(0), failure(() -> converted(-1)))) # expect: (2.0, 1.0, MethodError)
short(x)::Int = x
function generic(x::T, y)::T where {T}
    y
end
println((short(2.0), failure(() -> short(2.5)), generic(1.0, 2))) # expect: (2, InexactError, 2.0)
function declared end
println(failure(declared)) # expect: MethodError
function empty() end
println(empty()) # expect: nothing
a ⊕ b = 10a + b
println(1 ⊕ 2 ⊕ 3) # expect: 123
again() = 1
caller() = again()
println(caller()) # expect: 1
again() = 2
println(caller()) # expect: 2
println((function named(x) x end)(3)) # expect: 3
