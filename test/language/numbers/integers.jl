# Integer arithmetic, bits, conversion and number theory.
check(values...) = println(join(map(repr, values), "  "))
fails(f) = try f(); println("no error") catch e; println(nameof(typeof(e))) end
message(f) = try f(); println("no error") catch e; println(first(split(sprint(showerror, e), '\n'))) end

check(7 ÷ 2, -7 ÷ 2, 7 % -2, mod(-7, 2), mod(7, -2), fld(-7, 2), cld(7, 2), cld(-7, 2), divrem(-7, 2), fldmod(-7, 2))
# expect: 3  -3  1  1  -1  -4  4  -3  (-3, -1)  (-4, 1)
check(mod1(6, 3), mod1(7, 3), mod1(0, 5), fld1(6, 3), mod(7, 1:3), 7 / 2, 2 \ 7)
# expect: 3  1  5  2  1  3.5  3.5
check(typemax(Int) + 1, typemin(Int) - 1, abs(typemin(Int)), -typemin(Int), typemax(Int) * 2)
# expect: -9223372036854775808  9223372036854775807  -9223372036854775808  -9223372036854775808  -2
check(typemax(UInt8), typemin(Int32), typemax(Int32), typemax(UInt64), typemin(UInt16), typemax(Bool))
# expect: 0xff  -2147483648  2147483647  0xffffffffffffffff  0x0000  true
check(0xff + 1, 0xff + 0x01, 0x01 - 0x02, 0x0001 + 0x01, UInt64(1) - 2, typeof(Int32(1) + UInt32(1)), typeof(Int32(1) * 0x02))
# expect: 256  0x00  0xff  0x0002  0xffffffffffffffff  UInt32  Int32
check(UInt64(10) % 3, UInt64(10) ÷ -3, -10 % UInt64(3), mod(-10, UInt64(3)), mod(UInt64(10), -3), fld(-10, UInt64(3)), 0x0a % 3)
# expect: 0x0000000000000001  0xfffffffffffffffd  -1  0x0000000000000002  -2  -4  0x0000000000000001
check(-1 < UInt64(1), UInt64(1) > -1, typemax(UInt64) == -1, 0xff == 255, Int32(-1) <= UInt32(0), max(0x01, 2), min(Int32(3), 2))
# expect: true  true  false  true  true  2  2
check(true + true, -true, true * false, true & 3, 2.5 * true, false * NaN, true < 2, true == 1, true / 2, !true, true ⊻ true)
# expect: 2  -1  false  1  2.5  0.0  true  true  0.5  false  false
check(1 << 62, 1 << 64, -8 >> 1, -8 >>> 60, 1 << -1, 16 >> -2, 0x01 << 7, 0x80 >> 7, Int32(1) << 31, -1 >> 100, true << 3)
# expect: 4611686018427387904  0  -4  15  0  64  0x80  0x01  -2147483648  -1  8
check(12 & 10, 12 | 10, 12 ⊻ 10, ~5, ~0x0f, xor(1, 2, 4), 0xf0 & -1, bitrotate(0x81, 1))
# expect: 8  14  6  -6  0xf0  7  240  0x03
check(count_ones(255), count_zeros(0x0f), leading_zeros(1), leading_zeros(0x01), trailing_zeros(8), trailing_zeros(0x00))
# expect: 8  4  63  7  3  8
check(300 % UInt8, -1 % UInt32, 0xffffffff % Int32, signed(0xff), unsigned(-1), widen(Int32(1)) isa Int, reinterpret(UInt64, 1.0))
# expect: 0x2c  0xffffffff  -1  -1  0xffffffffffffffff  true  0x3ff0000000000000
check(2^10, 2^63, 2^0, (-2)^3, 0^0, 10^18, 2^-1, 2^-2, 0x02^3, true^2, (-1)^(-3 + 0), 3^true)
# expect: 1024  -9223372036854775808  1  -8  1  1000000000000000000  0.5  0.25  0x08  true  -1  3
check(gcd(12, 18), gcd(-4, 0), gcd(0, 0), lcm(4, 6), lcm(-4, 6), gcd([12, 18, 27]), lcm(1:10), gcd(12, 18, 8), gcdx(240, 46))
# expect: 6  4  0  12  12  3  2520  2  (2, -9, 47)
check(powermod(2, 100, 1_000_000_007), powermod(3, -1, 7), powermod(-2, 3, 5), invmod(3, 11), powermod(2^62, 3, 2^61 - 1))
# expect: 976371285  5  2  4  8
check(isqrt(0), isqrt(15), isqrt(16), isqrt(typemax(Int)), isqrt(typemax(UInt64)), factorial(0), factorial(20))
# expect: 0  3  4  3037000499  0x00000000ffffffff  1  2432902008176640000
check(binomial(5, 2), binomial(60, 30), binomial(3, 5), binomial(-3, 2), ispow2(64), nextpow(2, 17), prevpow(10, 999), nextpow(2, 1))
# expect: 10  118264581564861424  0  6  true  32  100  1
check(digits(1234), digits(5; base = 2, pad = 5), digits(-12), digits(0), ndigits(0), ndigits(-100), ndigits(255; base = 16))
# expect: [4, 3, 2, 1]  [1, 0, 1, 0, 0]  [-2, -1]  [0]  1  3  2
check(sign(-3), abs(-3), abs2(-3), signbit(-1), copysign(3, -1), flipsign(-3, -1), iseven(-2), isodd(-3), clamp(5, 1, 3), clamp(2, 1.0, 3.0))
# expect: -1  3  9  true  -3  3  true  true  3  2.0
check(zero(Int32) isa Int32, one(0x02), iszero(0), isone(1.0), cmp(1, 2), minmax(3, 1), min(3, 1, 2), max(1, 2.5), inv(4))
# expect: true  0x01  true  true  -1  (1, 3)  1  2.5  0.25
check(Int(3.0), UInt8(255), Bool(1), Int(true), Int('a'), convert(Float64, 1), convert(Int, 2.0), Integer(2.0), float(2), oftype(1.0, 2))
# expect: 3  0xff  true  1  97  1.0  2  2  2.0  2.0
check(promote(1, 2.0), promote(0x01, 2, true), promote_type(Int32, UInt8), promote_type(Int, UInt64), promote_type(Int, Nothing))
# expect: (1.0, 2.0)  (1, 2, 1)  Int32  UInt64  Union{Nothing, Int64}
check(string(255; base = 2), string(-255; base = 16), string(7; pad = 3), string(typemin(Int)), string(0xff), bitstring(0x05))
# expect: "11111111"  "-ff"  "007"  "-9223372036854775808"  "255"  "00000101"
check(bswap(0x0102), bswap(1), widemul(Int32(2)^30, Int32(8)), isabstracttype(Real), isabstracttype(Int))
# expect: 0x0201  72057594037927936  8589934592  true  false
check(sizeof(Int32), sizeof(1.0), Cint, Csize_t, Cdouble, Base.checked_add(1, 2))
# expect: 4  8  Int32  UInt64  Float64  3
message(() -> Int32(2^40)) # expect: InexactError: trunc(Int32, 1099511627776)
message(() -> UInt(-1)) # expect: InexactError: convert(UInt64, -1)
message(() -> Int(2.5)) # expect: InexactError: Int64(2.5)
message(() -> Int(NaN)) # expect: InexactError: Int64(NaN)
message(() -> Bool(2)) # expect: InexactError: Bool(2)
message(() -> 1 ÷ 0) # expect: DivideError: integer division error
fails(() -> typemin(Int) ÷ -1) # expect: DivideError
fails(() -> mod(1, 0)) # expect: DivideError
fails(() -> 2^(-1 + length(""))) # expect: DomainError
fails(() -> factorial(21)) # expect: OverflowError
fails(() -> factorial(-1)) # expect: DomainError
fails(() -> binomial(100, 50)) # expect: OverflowError
fails(() -> isqrt(-1)) # expect: DomainError
fails(() -> invmod(2, 4)) # expect: DomainError
fails(() -> Base.checked_mul(2^62, 2)) # expect: OverflowError
fails(() -> lcm(2^62, 3)) # expect: OverflowError
fails(() -> Int(9.223372036854775808e18)) # expect: InexactError
