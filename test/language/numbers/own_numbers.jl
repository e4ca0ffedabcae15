# A program's own number types take part in promotion and in the generic functions.
check(values...) = println(join(map(repr, values), "  "))
fails(f) = try f(); println("no error") catch e; println(nameof(typeof(e))) end
message(f) = try f(); println("no error") catch e; println(first(split(sprint(showerror, e), '\n'))) end

struct Dual <: Real
    value::Float64
    slope::Float64
end
Base.convert(::Type{Dual}, x::Union{Int,Float64}) = Dual(x, 0.0)
Base.promote_rule(::Type{Dual}, ::Type{<:Union{Int,Float64}}) = Dual
Base.:+(a::Dual, b::Dual) = Dual(a.value + b.value, a.slope + b.slope)
Base.:*(a::Dual, b::Dual) = Dual(a.value * b.value, a.value * b.slope + a.slope * b.value)
Base.:<(a::Dual, b::Dual) = a.value < b.value
x = Dual(3.0, 1.0)
check(2x + 1, x^2, x^5, 1.5 + x, x < 4, x > 4, max(x, 1), zero(x), one(Dual))
# expect: Dual(7.0, 2.0)  Dual(9.0, 6.0)  Dual(243.0, 405.0)  Dual(4.5, 1.0)  true  false  Dual(3.0, 1.0)  Dual(0.0, 0.0)  Dual(1.0, 0.0)
check([x, 1], sum([x, x]), prod([x, x]), sum(Dual[]), zeros(Dual, 1), sort([x, Dual(1.0, 0.0)]))
# expect: Dual[Dual(3.0, 1.0), Dual(1.0, 0.0)]  Dual(6.0, 2.0)  Dual(9.0, 6.0)  Dual(0.0, 0.0)  Dual[Dual(0.0, 0.0)]  Dual[Dual(1.0, 0.0), Dual(3.0, 1.0)]
fails(() -> x - x) # expect: ErrorException
struct Money
    cents::Int
end
Base.:+(a::Money, b::Money) = Money(a.cents + b.cents)
Base.zero(::Type{Money}) = Money(0)
Base.isless(a::Money, b::Money) = a.cents < b.cents
check(sum([Money(1), Money(2)]), sum(Money[]), Money(1) + Money(2) + Money(3), Money(1) <= Money(1), extrema([Money(2), Money(1)]))
# expect: Money(3)  Money(0)  Money(6)  true  (Money(1), Money(2))
message(() -> Money(1) * 2) # expect: MethodError: no method matching *(::Money, ::Int64)
message(() -> convert(Int, "1"))
# expect: MethodError: Cannot `convert` an object of type String to an object of type Int64
check(convert(Union{Nothing,Float64}, 1), convert(Vector{Float64}, [1]), convert(Tuple{Float64,Int}, (1, 2.0)), convert(Any, 1))
# expect: 1.0  [1.0]  (1.0, 2)  1
