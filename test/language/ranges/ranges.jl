# Ranges of integers, characters and floats.
check(values...) = println(join(map(repr, values), "  "))
fails(f) = try f(); println("no error") catch e; println(nameof(typeof(e))) end

check(1:5, 5:1, 1:2:10, 10:-3:1, 1:-1:5, 0x01:0x03, 'a':'e', length(5:1), length(1:2:10), length(10:-3:1), isempty(1:0))
# expect: 1:5  5:4  1:2:9  10:-3:1  1:-1:2  0x01:0x03  'a':1:'e'  0  5  4  true
check(collect(1:3), collect(5:-2:0), collect('a':2:'e'), collect(0x01:0x02), collect(1:0), collect(typemax(Int)-1:typemax(Int)))
# expect: [1, 2, 3]  [5, 3, 1]  ['a', 'c', 'e']  UInt8[0x01, 0x02]  Int64[]  [9223372036854775806, 9223372036854775807]
check(first(2:5), last(1:2:10), step(1:3), (1:10)[3], (1:10)[2:4], (1:2:20)[end], (1:10)[end:-2:1], ('a':'z')[3], (1:10)[[1, 5]])
# expect: 2  9  1  3  2:4  19  10:-2:2  'c'  [1, 5]
check(3 in 1:5, 4 in 1:2:9, 3.0 in 1:5, 2.5 in 1:5, 'c' in 'a':'z', 0 in 5:-1:1, "a" in 1:2)
# expect: true  false  true  false  true  false  false
check(reverse(1:4), reverse(1:2:6), sum(1:100), sum(1:0), sum(10:-3:1), prod(1:5), maximum(3:7), minimum(7:-2:0), extrema(1:3))
# expect: 4:-1:1  5:-2:1  5050  0  22  120  7  1  (1, 3)
check(1:3 == [1, 2, 3], 1:0 == 5:4, 1:3 == 1:1:3, intersect(1:5, 3:9), issubset(2:3, 1:5), 2 * (1:3), -(1:3), sort(3:-1:1))
# expect: true  true  true  3:5  true  2:2:6  -1:-1:-3  1:1:3
check(eachindex([4, 5]), axes(zeros(2, 3)), typeof(1:2), typeof(1:1:2), eltype(0x01:0x02), first(1:10, 3), last(1:10, 2))
# expect: Base.OneTo(2)  (Base.OneTo(2), Base.OneTo(3))  UnitRange{Int64}  StepRange{Int64, Int64}  UInt8  1:3  9:10
check(map(x -> x^2, 1:3), filter(iseven, 1:6), findfirst(>(2), 1:5), searchsortedfirst(1:10, 4), vcat(1:2, 5:6), [1:2; 9], [1:2, 3:4])
# expect: [1, 4, 9]  [2, 4, 6]  3  4  [1, 2, 5, 6]  [1, 2, 9]  UnitRange{Int64}[1:2, 3:4]
check(0:0.25:1, collect(0:0.25:1), collect(0.1:0.1:0.5), length(0:0.1:1), (0:0.1:1)[4], 1.0:3.0, 0.5:3, collect(1.0:-0.3:0.0), 1.0:0.5:0.0)
# expect: 0.0:0.25:1.0  [0.0, 0.25, 0.5, 0.75, 1.0]  [0.1, 0.2, 0.3, 0.4, 0.5]  11  0.3  1.0:1.0:3.0  0.5:1.0:2.5  [1.0, 0.7, 0.4, 0.1]  1.0:0.5:0.5
check(collect(-0.3:0.1:0.3), length(0:0.01:2π), last(0:0.01:2π), collect(0:π/4:π), reverse(0:0.5:2), (0:0.1:1)[2:3], 0.3 in 0:0.1:1)
# expect: [-0.3, -0.2, -0.1, 0.0, 0.1, 0.2, 0.3]  629  6.28  [0.0, 0.7853981633974483, 1.5707963267948966, 2.356194490192345, 3.141592653589793]  2.0:-0.5:0.0  0.1:0.1:0.2  true
check(range(0, 1; length = 5), collect(range(0, 1, 4)), range(1; length = 3), range(1; step = 2, length = 3), range(1, 10; step = 3))
# expect: 0.0:0.25:1.0  [0.0, 0.3333333333333333, 0.6666666666666666, 1.0]  1:3  1:2:5  1:3:10
check(range(0; stop = 1, length = 3), range(; stop = 5, length = 2), range(0.0; step = 0.1, length = 4), collect(range(-1.5, 0.7; length = 5)))
# expect: 0.0:0.5:1.0  4:5  0.0:0.1:0.3  [-1.5, -0.95, -0.4, 0.15, 0.7]
check(collect(range(0, 2π; length = 7)), collect((1:4) / 10), collect(0.1 * (1:3)), range(1, 5))
# expect: [0.0, 1.0471975511965976, 2.0943951023931953, 3.141592653589793, 4.1887902047863905, 5.235987755982989, 6.283185307179586]  [0.1, 0.2, 0.3, 0.4]  [0.1, 0.2, 0.3]  1:5
fails(() -> 1:0:5) # expect: ArgumentError
fails(() -> (1:3)[4]) # expect: BoundsError
fails(() -> 0.0:0.0:1.0) # expect: ArgumentError
fails(() -> collect(1:2^60)) # expect: ArgumentError
println(collect(-(0:0.5:1)), collect(-(1:-0.5:0))) # expect: [0.0, -0.5, -1.0][-1.0, -0.5, 0.0]
