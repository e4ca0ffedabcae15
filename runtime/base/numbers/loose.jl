# What `@simd` and `@fastmath` put in the place of a loop's sums and products, and of a few functions.

add_in_any_order(total, term) = total + term
multiply_in_any_order(total, term) = total * term
subtract_in_any_order(total, term) = total - term
@inline add_in_any_order(total::T, term::Union{BitNumber,Bool}) where {T<:BitFloat} =
    promote_type(T, typeof(term)) === T ? Core.add_in_any_order(total, T(term)) : total + term
@inline subtract_in_any_order(total::T, term::T) where {T<:BitFloat} = Core.add_in_any_order(total, -term)
@inline multiply_in_any_order(total::T, term::T) where {T<:BitFloat} = Core.multiply_in_any_order(total, term)
@inline add_in_any_order(total::Complex, term::Complex) =
    Complex(add_in_any_order(total.re, term.re), add_in_any_order(total.im, term.im))

# These neither check the domain nor look for NaN. The program may have given the name another meaning.
@inline fast_form(f) = f === (/) ? fast_divide : f === sqrt ? fast_sqrt : f === max ? fast_max : f === min ? fast_min : f
@inline fast_divide(a, b) =
    a isa BitFloat && b isa BitNumber && promote_type(typeof(a), typeof(b)) === typeof(a) ?
    Core.divide_loosely(a, oftype(a, b)) : a / b
fast_sqrt(x) = x isa BitFloat ? Core.sqrt(x) : sqrt(x)
fast_max(values...) = max(values...)
fast_min(values...) = min(values...)
fast_max(a::T, b::T) where {T<:BitFloat} = ifelse(b > a, b, a)
fast_min(a::T, b::T) where {T<:BitFloat} = ifelse(b < a, b, a)
