# Floats: text, order, rounding and functions.
check(values...) = println(join(map(repr, values), "  "))
fails(f) = try f(); println("no error") catch e; println(nameof(typeof(e))) end
message(f) = try f(); println("no error") catch e; println(first(split(sprint(showerror, e), '\n'))) end

check(0.1, 0.1 + 0.2, 1 / 3, 100.0, 100000.0, 1e6, 1234567.8, 0.0001, 0.00001, -0.0, 1e21, 1.5e-7, 123456.789)
# expect: 0.1  0.30000000000000004  0.3333333333333333  100.0  100000.0  1.0e6  1.2345678e6  0.0001  1.0e-5  -0.0  1.0e21  1.5e-7  123456.789
check(5e-324, floatmax(), floatmin(), 2.0^-44, 2.0^53, 2.0^63, 9007199254740993.0, 1e23, 0.3, 2 / 3, 5e-5, Inf, -Inf, NaN)
# expect: 5.0e-324  1.7976931348623157e308  2.2250738585072014e-308  5.684341886080802e-14  9.007199254740992e15  9.223372036854776e18  9.007199254740992e15  1.0e23  0.3  0.6666666666666666  5.0e-5  Inf  -Inf  NaN
check(9007199254740993 == 9007199254740992.0, 9007199254740993 > 9007199254740992.0, typemax(Int) < 2.0^63, typemax(UInt64) < 2.0^64)
# expect: false  true  true  true
check(1 == 1.0, 1 <= NaN, NaN != NaN, 0.0 == -0.0, isequal(0.0, -0.0), isequal(NaN, NaN), isequal(1, 1.0), isequal(0, -0.0), 1 === 1.0)
# expect: true  false  true  true  false  true  true  false  false
check(isless(-0.0, 0.0), isless(1.0, NaN), isless(NaN, Inf), isless(1, NaN), isless(-0.0, 0), cmp(1.0, 2), max(NaN, 1.0), min(0.0, -0.0))
# expect: true  true  false  true  true  -1  NaN  -0.0
check(hash(1) == hash(1.0) == hash(0x01) == hash(true), hash(0.0) == hash(-0.0), hash([1, 2]) == hash(1:2) == hash([1.0, 2.0]))
# expect: true  false  true
check(round(2.5), round(3.5), round(-0.4), round(Int, 2.5), floor(Int, -2.5), ceil(Int, 2.1), trunc(Int, -2.9), floor(7), round(UInt8, 3.2))
# expect: 2.0  4.0  -0.0  2  -3  3  -2  7  0x03
check(round(3.14159; digits = 2), round(1234.5; digits = -2), round(0.000123456; sigdigits = 3), round(5; digits = 2), floor(2.789; digits = 1))
# expect: 3.14  1200.0  0.000123  5.0  2.7
check(round(2.5, RoundNearestTiesAway), round(Int, -2.5, RoundNearestTiesUp), round(2.1, RoundUp), round(1e300; digits = 20), round(NaN; digits = 1))
# expect: 3.0  -2  3.0  1.0e300  NaN
check(7.5 % 2, -7.5 % 2, mod(-7.5, 2), 7.5 ÷ 2, fld(-7.5, 2), cld(7.5, 2), mod(6.0, -3), mod1(3.0, 3), modf(-2.5), 1 / 0, 0 / 0)
# expect: 1.5  -1.5  0.5  3.0  -4.0  4.0  -0.0  3.0  (-0.5, -2.0)  Inf  NaN
check(sqrt(2), cbrt(27), exp(1), log(10), log2(8), log10(1000), log(2, 8), exp2(10), exp10(3), hypot(3, 4), expm1(1e-10), log1p(1e-10))
# expect: 1.4142135623730951  3.0  2.718281828459045  2.302585092994046  3.0  3.0  3.0  1024.0  1000.0  5.0  1.00000000005e-10  9.999999999500001e-11
check(sin(1), cos(1), tan(0.5), atan(1), atan(1, -1), asin(1), acos(0), tanh(0.5), sincos(0.0), log(0), √16)
# expect: 0.8414709848078965  0.5403023058681398  0.5463024898437905  0.7853981633974483  2.356194490192345  1.5707963267948966  1.5707963267948966  0.46211715726000974  (0.0, 1.0)  -Inf  4.0
check(sind(30), cosd(60), sind(180), cosd(90), sinpi(1), cospi(1), deg2rad(180), rad2deg(π), atand(1), mod2pi(7.0))
# expect: 0.5  0.5  0.0  0.0  0.0  -1.0  3.141592653589793  180.0  45.0  0.7168146928204135
check(π, 2π, π / 2, -π, π^2, ℯ^2, π > 3, π == 3.141592653589793, Float64(π), round(π; digits = 3), sin(π), cos(π), sqrt(π), [π, 1])
# expect: π  6.283185307179586  1.5707963267948966  -3.141592653589793  9.869604401089358  7.38905609893065  true  false  3.141592653589793  3.142  0.0  -1.0  1.7724538509055159  [3.141592653589793, 1.0]
check(2.0^10, 2.0^-2, 2^0.5, 1.1^3, 1.1^10, (-8.0)^2.0, 0.0^0, 10.0^-5, 1.05^30, 10^-3)
# expect: 1024.0  0.25  1.4142135623730951  1.3310000000000004  2.5937424601000023  64.0  1.0  1.0e-5  4.321942375150667  0.001
check([1.0123^n for n in -9:9], 0.0^-3, 1e200^4, (-1.0)^(2^40 + 1), NaN^0, 1.7^-2.0)
# expect: [0.8958119846352594, 0.9068304720462731, 0.9179844868524422, 0.9292756960407272, 0.9407057871020281, 0.9522764682833831, 0.9639894688432686, 0.9758465393100408, 0.9878494517435543, 1.0, 1.0123, 1.02475129, 1.037355730867, 1.050115206356664, 1.0630316233948511, 1.0761069123626075, 1.0893430273846676, 1.102741946621499, 1.1163056725649434]  Inf  Inf  -1.0  1.0  0.34602076124567477
check(eps(), eps(1000.0), nextfloat(1.0), prevfloat(0.0), isfinite(1), isinf(-Inf), isnan(1), isinteger(2.0), exponent(8.0), frexp(8.0))
# expect: 2.220446049250313e-16  1.1368683772161603e-13  1.0000000000000002  -5.0e-324  true  true  false  true  3  (0.5, 4)
check(0.1 + 0.2 ≈ 0.3, isapprox(1, 1.1; atol = 0.2), isapprox(100, 101; rtol = 0.001), 1e-20 ≈ 0, [1.0, 2.0] ≈ [1.0, 2.0 + 1e-12])
# expect: true  true  false  false  true
check(sign(-2.5), abs(-0.0), copysign(1.0, -0.0), fma(2.0, 3.0, 1.0), evalpoly(2, (1, 2, 3)), typemax(Float64), ldexp(1.0, 3))
# expect: -1.0  0.0  -1.0  7.0  17  Inf  8.0
check(parse(Float64, " 1.5e3 "), parse(Float64, "-Inf"), tryparse(Float64, "1.5x"), tryparse(Float64, ""), tryparse(Float64, "1e999"))
# expect: 1500.0  -Inf  nothing  nothing  nothing
check(parse(Int, "-42"), parse(Int, " +7 "), parse(Int, "ff"; base = 16), parse(Int, "0x1f"), parse(UInt8, "255"), parse(Int, '7'), parse(Bool, "true"))
# expect: -42  7  255  31  0xff  7  true
check(tryparse(Int, "1.5"), tryparse(Int, ""), tryparse(UInt8, "256"), tryparse(Int, "-9223372036854775808"), tryparse(Int, "9223372036854775808"))
# expect: nothing  nothing  nothing  -9223372036854775808  nothing
check(sum([1 / i for i in 1:10]), round(sum(fill(0.1, 10^6)); digits = 8), sum(1 / i for i in 1:1000))
# expect: 2.9289682539682538  100000.0  7.485470860550343
check(cumsum([0.1 for _ in 1:1000])[[3, 200, 1000]], sum(0.1:0.1:10.0))
# expect: [0.30000000000000004, 19.99999999999996, 99.99999999999977]  505.0
check(all(x -> parse(Float64, string(x)) === x, (1.0000001^(i * 7919) / 3 for i in -400:400))) # expect: true
check(0 <= rand() < 1, rand(1:1), rand([7]), size(rand(2, 3)), rand(Bool) isa Bool, sort(unique(rand(1:3, 200))), rand(('a',)))
# expect: true  1  7  (2, 3)  true  [1, 2, 3]  'a'
check(abs(sum(rand(100_000)) / 100_000 - 0.5) < 0.02, abs(sum(abs2, randn(20_000)) / 20_000 - 1) < 0.2)
# expect: true  true
message(() -> parse(Int, "12a")) # expect: ArgumentError: invalid base 10 digit 'a' in "12a"
message(() -> parse(Int, "")) # expect: ArgumentError: input string is empty or only contains whitespace
message(() -> parse(Int, "99999999999999999999"))
# expect: OverflowError: overflow parsing "99999999999999999999"
message(() -> parse(Float64, "x")) # expect: ArgumentError: cannot parse "x" as Float64
message(() -> sqrt(-1)) # expect: DomainError with -1.0:
fails(() -> log(-1.0)) # expect: DomainError
fails(() -> asin(2)) # expect: DomainError
fails(() -> sin(Inf)) # expect: DomainError
fails(() -> (-8.0)^0.5) # expect: DomainError
fails(() -> round(Int, 1e30)) # expect: InexactError
fails(() -> rand(1:0)) # expect: ArgumentError

# Remainders with many quotients that are nearly whole.
const awkward = [0.0, -0.0, 0.1, 0.3, -0.7, 1.0, 3.0, 1e-310, 5e-324, 1e15, 9e15, 1e300, Inf, -Inf, NaN]
remainders = [rem(a * k, b) for a in awkward, b in awkward, k in (1, 3, 10, 49)]
println(foldl((total, r) -> 31 * total + reinterpret(UInt64, isnan(r) ? NaN : r), remainders; init = UInt64(0)))
# expect: 8152337000696197153
