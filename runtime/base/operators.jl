# Operators and small functions that are defined for every value.
export !, ==, !=, ≠, <, <=, ≤, >, >=, ≥, +, -, *, /, \, ^, &, |, ~, xor, ⊻, |>, ∘, =>, :, isequal, isless,
       cmp, min, max, minmax, identity, ifelse, isnothing, something, Some, Returns, splat, in, ∈, ∉, ∋,
       ComposedFunction

!(x::Bool) = Core.bit_not(x)
!(f::Function) = (!) ∘ f

==(a, b) = Core.identical(a, b)
==(A::Type, B::Type) = A <: B && B <: A
!=(a, b) = !(a == b)
<(a, b) = isless(a, b)
<=(a, b) = (a < b) | (a == b)
>(a, b) = b < a
>=(a, b) = b <= a
isequal(a, b) = a == b

==(a::T, b::T) where {T<:BitOrdered} = Core.equal(a, b)
!=(a::T, b::T) where {T<:BitOrdered} = Core.bit_not(Core.equal(a, b))
<(a::T, b::T) where {T<:BitOrdered} = Core.less(a, b)
<=(a::T, b::T) where {T<:BitOrdered} = Core.less_or_equal(a, b)
>(a::T, b::T) where {T<:BitOrdered} = Core.less(b, a)
>=(a::T, b::T) where {T<:BitOrdered} = Core.less_or_equal(b, a)

const ≠ = (!=)
const ≤ = (<=)
const ≥ = (>=)
const (=>) = Pair

==(b) = a -> a == b
!=(b) = a -> a != b
<(b) = a -> a < b
<=(b) = a -> a <= b
>(b) = a -> a > b
>=(b) = a -> a >= b
isequal(b) = a -> isequal(a, b)
(in)(collection) = x -> x in collection
∉(collection) = x -> !(x in collection)

function (in)(x, collection)
    for element in collection
        element == x && return true
    end
    return false
end

const ∈ = (in)
∉(x, collection) = !(x in collection)
∋(collection, x) = x in collection

cmp(a, b) = isless(a, b) ? -1 : isless(b, a) ? 1 : 0
min(a, b) = isless(b, a) ? b : a
max(a, b) = isless(b, a) ? a : b
minmax(a, b) = isless(b, a) ? (b, a) : (a, b)

+(a, b, c) = (a + b) + c
*(a, b, c) = (a * b) * c
+(a, b, c, d, rest...) = fold_tuple(+, ((a + b) + c) + d, rest)
*(a, b, c, d, rest...) = fold_tuple(*, ((a * b) * c) * d, rest)
(&)(a, b, c, rest...) = fold_tuple(&, (a & b) & c, rest)
|(a, b, c, rest...) = fold_tuple(|, (a | b) | c, rest)
xor(a, b, c, rest...) = fold_tuple(xor, xor(xor(a, b), c), rest)
min(a, b, c, rest...) = fold_tuple(min, min(min(a, b), c), rest)
max(a, b, c, rest...) = fold_tuple(max, max(max(a, b), c), rest)
const ⊻ = xor

struct ComposedFunction{O,I} <: Function
    outer::O
    inner::I
end

@inline (f::ComposedFunction)(arguments...; keywords...) = f.outer(f.inner(arguments...; keywords...))

identity(x) = x
ifelse(condition::Bool, a, b) = Core.select(condition, a, b)
|>(x, f) = f(x)
∘(f) = f
∘(f, g) = ComposedFunction(f, g)
∘(f, g, h, rest...) = ∘(f ∘ g, h, rest...)
Returns(value) = (arguments...) -> value
splat(f) = arguments -> f(arguments...)
Fix1(f, a) = b -> f(a, b)
Fix2(f, b) = a -> f(a, b)

struct Some{T}
    value::T
end

isnothing(x) = Core.identical(x, nothing)
something() = throw_argument("No value arguments present")
something(x, rest...) = x
something(::Nothing, rest...) = something(rest...)
something(x::Some, rest...) = x.value
