function recursive(n)
    factorial(k) = k <= 1 ? 1 : k * factorial(k - 1)
    even(k) = k == 0 || odd(k - 1)
    odd(k) = k != 0 && even(k - 1)
    fib = k -> k < 2 ? k : fib(k - 1) + fib(k - 2)
    factorial(n), even(n), fib(n)
end
println(recursive(7)) # expect: (5040, false, 13)
function several(scale)
    size(x::Int) = x * scale
    offset = 1
    size(x::String) = size(length(x)) + offset
    size(x::Vector{T}) where {T<:Real} = sum(y -> size(y), x)
    size(a, b = 2; c = 3) where {} = a + b + c
    size(2), size("abc"), size([1, 2]), size(1.0), size(1, 1; c = 1)
end
println(several(10)) # expect: (20, 31, 30, 6.0, 3)
function memoized()
    seen = Dict{Int,Int}()
    function paths(n)::Int
        get!(seen, n) do
            n < 2 ? 1 : paths(n - 1) + paths(n - 2)
        end
    end
    paths
end
println(memoized()(50)) # expect: 20365011074
function replaced()
    f(n) = n == 0 ? :old : f(n - 1)
    g = f
    f = n -> :new
    g(1)
end
println(replaced()) # expect: new
println(((() -> 1)(), ((a, b) -> a - b)(3, 1), ((xs...) -> xs)(1, 2), (((a, b),) -> b)((1, 2)), ((x, y = 2) -> x * y)(4))) # expect: (1, 2, (1, 2), 2, 8)
println((((x; k = 1) -> x + k)(1; k = 5), ((; k) -> k)(k = 2), (x::Int -> x)(1), (_ -> 0)(9))) # expect: (6, 2, 1, 0)
anonymous = function (x, y)
    x + y
end
single = function (x) 2x end
println((anonymous(1, 2), single(2), anonymous isa Function)) # expect: (3, 4, true)
let twice(x) = 2x
    println(twice(4)) # expect: 8
end
