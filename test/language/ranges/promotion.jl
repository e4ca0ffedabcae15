# Ranges of different kinds have a common one.
println([1:2, 1:2:3]) # expect: StepRange{Int64, Int64}[1:1:2, 1:2:3]
println([Base.OneTo(2), 0x01:0x03]) # expect: UnitRange{Int64}[1:2, 1:3]
println([Int32(1):Int32(2), 5:-2:1]) # expect: StepRange{Int64, Int64}[1:1:2, 5:-2:1]
println(map(repr, [1:2, 0.5:0.5:1.5, 1:2:3])) # expect: ["1.0:1.0:2.0", "0.5:0.5:1.5", "1.0:2.0:3.0"]
println(push!([1:2:3], 1:0), " ", promote(1:2, 1:2:3), " ", UnitRange(Base.OneTo(3)))
# expect: StepRange{Int64, Int64}[1:2:3, 1:1:0] (1:1:2, 1:2:3) 1:3
println(eltype([1:2, [1, 2]])) # expect: AbstractVector{Int64}
