x = 3; y = 2; t = true; f = false
println(1 + 2 * 3 - 4 / 2) # expect: 5.0
println((-x^2, -2^2, (-2)^2, 2^-1.0, 2^3^2)) # expect: (-9, -4, 4, 0.5, 512)
println((2x^2, 2^2y, 1 / 2x, -2x, 2(x + 1), 2(x + 1)^2, (x - 1)x, 1.5x)) # expect: (18, 16, 0.16666666666666666, -6, 8, 32, 6, 4.5)
println((10 - 3 - 2, 100 ÷ 7 % 4, 2 * 3 % 4)) # expect: (5, 2, 2)
println((1 << 2 + 1, 1 << 2 * 3, 1 + 1 << 2, -8 >> 1, -8 >>> 60)) # expect: (5, 12, 5, -4, 15)
println((1 | 2 & 4, 6 & 3 + 1, 5 ⊻ 1 + 1, ~x, ~x + 1)) # expect: (1, 3, 5, -4, -3)
println((1:x+1, 1:2:x*3, x-1:-1:0)) # expect: (1:4, 1:2:9, 2:-1:0)
println((1 => 2 => 3, 1 + 1 => 2 * 2)) # expect: (1 => (2 => 3), 2 => 4)
println((t || f && f, !t == f, !(t && f))) # expect: (true, true, true)
println((1 < 2 < 3, 1 < 2 > 3, 1 == 1.0 === 1.0, 1 ≤ 1 ≠ 2 ≥ 0)) # expect: (true, false, true, true)
println(t ? 1 : f ? 2 : 3) # expect: 1
println(f ? 1 : f ? (1:2) : 3:4) # expect: 3:4
println((t ? x : y) + 1) # expect: 4
println(x + 1 |> sqrt |> Int) # expect: 2
println((x in 1:3, x ∈ (1, 2), x ∉ [1], x isa Int && t)) # expect: (true, false, true, true)
println((+(1, 2, 3), -(5, 2), -(x)^2, *(2, 3) + 1, +(1:3...))) # expect: (6, 3, -9, 7, 6)
println((√16, 2√4, √4 + 5, - x, -x * y, +x)) # expect: (4.0, 4.0, 7.0, -3, -6, 3)
println((x::Int + 1, -x::Int)) # expect: (4, -3)
println((map(-, (1, 2)), reduce(*, 1:4), (==)(1, 1), filter(>(1), [1, 2]), (!isodd)(2))) # expect: ((-1, -2), 24, true, [2], true)
println(((sqrt ∘ abs)(-4), Int <: Real <: Number, Real >: Int)) # expect: (2.0, true, true)
println(sort([1, 3, 2], lt = >)) # expect: [3, 2, 1]
println("a" * "b" * string(x) * 'c') # expect: ab3c
a = b = c = 4
println(a + b + c) # expect: 12
a += 2; a *= 3; a -= 1; a ÷= 2; a %= 5; a ^= 3; a <<= 2; a >>= 1; a |= 1; a &= 0xff; a ⊻= 2; a >>>= 1; a /= 2
println(a) # expect: 13.0
total = 1 +
        2 *
        3
println(total) # expect: 7
total = (1
         + 2)
println(total) # expect: 3
println((x = 5; x + 1)) # expect: 6
