# Divisors, powers and digits of integers.
export gcd, lcm, gcdx, invmod, powermod, isqrt, factorial, binomial, ispow2, nextpow, prevpow, ndigits, digits

gcd(a::Integer, b::Integer) = promoted(gcd, a, b)
lcm(a::Integer, b::Integer) = promoted(lcm, a, b)
gcd(a::Integer) = abs(a)
lcm(a::Integer) = abs(a)
gcd(a::Integer, b::Integer, c::Integer, rest::Integer...) = fold_tuple(gcd, gcd(gcd(a, b), c), rest)
lcm(a::Integer, b::Integer, c::Integer, rest::Integer...) = fold_tuple(lcm, lcm(lcm(a, b), c), rest)
gcd(values::AbstractArray) = foldl(gcd, values; init = zero(eltype(values)))
lcm(values::AbstractArray) = foldl(lcm, values; init = one(eltype(values)))

# Stein's algorithm, which needs no division.
function gcd(a::T, b::T) where {T<:BitInteger}
    u = magnitude(a)
    v = magnitude(b)
    if u == 0 || v == 0
        u |= v
    else
        twos = trailing_zeros(u | v)
        u >>= trailing_zeros(u)
        while v != 0
            v >>= trailing_zeros(v)
            u, v = min(u, v), max(u, v) - min(u, v)
        end
        u <<= twos
    end
    u > typemax(T) && throw(OverflowError("gcd($a, $b) overflows"))
    return u % T
end

lcm(a::T, b::T) where {T<:BitInteger} = a == 0 || b == 0 ? zero(T) : abs(checked_mul(a, div(b, gcd(a, b))))

function gcdx(a::Integer, b::Integer)
    a, b = promote(a, b)
    a == 0 && b == 0 && return (a, a, a)
    x, next_x, y, next_y = one(a), zero(a), zero(a), one(a)
    while b != 0
        quotient = div(a, b)
        a, b = b, a - quotient * b
        x, next_x = next_x, x - quotient * next_x
        y, next_y = next_y, y - quotient * next_y
    end
    return a < 0 ? (-a, -x, -y) : (a, x, y)
end

function invmod(n::Integer, m::Integer)
    m == 0 && throw_domain(m, "`m` must not be 0.")
    divisor, x, _ = gcdx(Int(mod(n, m)), Int(m))
    divisor == 1 || throw_domain((n, m), "Greatest common divisor is $divisor.")
    return oftype(m, mod(x, m))
end

function powermod(x::Integer, power::Integer, m::T) where {T<:BitInteger}
    base = mod(power < 0 ? invmod(x, m) : x, magnitude(m))
    result = ccall(:power_modulo, UInt64, (UInt64, UInt64, UInt64), base, magnitude(power), magnitude(m))
    return mod(result, m) % T
end

function isqrt(n::T) where {T<:BitInteger}
    root = trunc(UInt64, sqrt(n))
    return (root > 0xffffffff || root * root > n ? root - 1 : root) % T
end

function factorial(n::Integer)
    n < 0 && throw_domain(n, "`n` must not be negative.")
    n > 20 && throw(OverflowError("factorial($n) overflows"))
    return oftype(n, prod(2:Int(n)))
end

function binomial(n::Integer, k::Integer)
    k < 0 && return zero(n)
    n < 0 && return iseven(k) ? binomial(k - n - 1, k) : -binomial(k - n - 1, k)
    k > n && return zero(n)
    result = one(n)
    for i in one(n):oftype(n, min(k, n - k))
        shared = gcd(result, i)
        a, b = div(result, shared), div(n - i + one(n), div(i, shared))
        product_overflows(a, b) && throw(OverflowError("binomial($n, $k) overflows"))
        result = a * b
    end
    return result
end

ispow2(n::Integer) = n > 0 && count_ones(n) == 1
ispow2(x::BitFloat) = x > 0.0 && significand(x) == 1.0

function prevpow(base::Real, x::Real)
    x >= 1 || throw_domain(x, "`x` must be ≥ 1.")
    base > 1 || throw_domain(base, "`a` must be greater than 1.")
    power = one(base)
    while power <= div(x, base)
        power *= base
    end
    return power
end

function nextpow(base::Real, x::Real)
    x > 0 || throw_domain(x, "`x` must be positive.")
    power = prevpow(base, max(x, one(x)))
    return power >= x ? power : base isa Integer ? checked_mul(power, base) : power * base
end

function ndigits(n::Integer; base::Integer = 10, pad::Integer = 1)
    base >= 2 || throw_domain(base, "`base` must be at least 2.")
    count = 0
    while n != 0
        n = div(n, base) % typeof(n)
        count += 1
    end
    return max(count, Int(pad))
end

digits(n::Integer; base::Integer = 10, pad::Integer = 1) = digits(typeof(base), n; base, pad)

function digits(::Type{T}, n::Integer; base::Integer = 10, pad::Integer = 1) where {T<:Integer}
    result = Vector{T}(undef, ndigits(n; base, pad))
    for i in eachindex(result)
        result[i] = rem(n, base)
        n = div(n, base) % typeof(n)
    end
    return result
end
