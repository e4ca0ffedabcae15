# The text/plain form, as the REPL shows values. A bar marks the end of each line.
function on_screen(x, size = (24, 80))
    text = sprint(show, "text/plain", x; context = (:limit => true, :displaysize => size))
    foreach(line -> println(line, '|'), split(text, '\n'))
end
on_screen([1, 200, -3])
# expect: 3-element Vector{Int64}:|
# expect:    1|
# expect:  200|
# expect:   -3|
on_screen([1.5, 100.25, NaN, 1e-9])
# expect: 4-element Vector{Float64}:|
# expect:    1.5|
# expect:  100.25|
# expect:  NaN|
# expect:    1.0e-9|
on_screen(Any[1, "two", 3.0, [4], nothing])
# expect: 5-element Vector{Any}:|
# expect:  1|
# expect:   "two"|
# expect:  3.0|
# expect:   [4]|
# expect:   nothing|
on_screen([1 => "a", 100 => "bcd"])
# expect: 2-element Vector{Pair{Int64, String}}:|
# expect:    1 => "a"|
# expect:  100 => "bcd"|
on_screen([1/3 20.0; -300.5 4.0])
# expect: 2×2 Matrix{Float64}:|
# expect:     0.333333  20.0|
# expect:  -300.5        4.0|
on_screen(["a" "bcd"; "ef" "g"])
# expect: 2×2 Matrix{String}:|
# expect:  "a"   "bcd"|
# expect:  "ef"  "g"|
on_screen(trues(2, 2))
# expect: 2×2 BitMatrix:|
# expect:  1  1|
# expect:  1  1|
on_screen(Int[]) # expect: Int64[]|
on_screen(zeros(0, 2)) # expect: 0×2 Matrix{Float64}|
on_screen(Vector{String}(undef, 2))
# expect: 2-element Vector{String}:|
# expect:  #undef|
# expect:  #undef|
on_screen([[1, 2], [3]])
# expect: 2-element Vector{Vector{Int64}}:|
# expect:  [1, 2]|
# expect:  [3]|
on_screen(collect(1:100), (10, 80))
# expect: 100-element Vector{Int64}:|
# expect:    1|
# expect:    2|
# expect:    3|
# expect:    ⋮|
# expect:   99|
# expect:  100|
on_screen([i * j for i in 1:30, j in 1:30], (12, 50))
# expect: 30×30 Matrix{Int64}:|
# expect:   1   2   3    4    5  …   27   28   29   30|
# expect:   2   4   6    8   10      54   56   58   60|
# expect:   3   6   9   12   15      81   84   87   90|
# expect:   4   8  12   16   20     108  112  116  120|
# expect:   ⋮                    ⋱                 |
# expect:  28  56  84  112  140     756  784  812  840|
# expect:  29  58  87  116  145     783  812  841  870|
# expect:  30  60  90  120  150     810  840  870  900|
on_screen([i * j for i in 1:2, j in 1:30], (12, 50))
# expect: 2×30 Matrix{Int64}:|
# expect:  1  2  3  4   5   6   7  …  26  27  28  29  30|
# expect:  2  4  6  8  10  12  14     52  54  56  58  60|
on_screen([i / j for i in 1:30, j in 1:2], (11, 50))
# expect: 30×2 Matrix{Float64}:|
# expect:   1.0   0.5|
# expect:   2.0   1.0|
# expect:   3.0   1.5|
# expect:   ⋮    |
# expect:  28.0  14.0|
# expect:  29.0  14.5|
# expect:  30.0  15.0|
on_screen(reshape(collect(1:8), 2, 2, 2))
# expect: 2×2×2 Array{Int64, 3}:|
# expect: [:, :, 1] =|
# expect:  1  3|
# expect:  2  4|
# expect: |
# expect: [:, :, 2] =|
# expect:  5  7|
# expect:  6  8|
on_screen(Dict("a" => [1.0, 1 / 3]))
# expect: Dict{String, Vector{Float64}} with 1 entry:|
# expect:   "a" => [1.0, 0.333333]|
on_screen(Dict(1 => "long "^30), (24, 40))
# expect: Dict{Int64, String} with 1 entry:|
# expect:   1 => "long long long long long long l…|
on_screen(Set([1]))
# expect: Set{Int64} with 1 element:|
# expect:   1|
on_screen(Set{Int}()) # expect: Set{Int64}()|
on_screen(Dict{Int,Int}()) # expect: Dict{Int64, Int64}()|
on_screen(keys(Dict(1 => 2)))
# expect: KeySet for a Dict{Int64, Int64} with 1 entry. Keys:|
# expect:   1|
on_screen(values(Dict(1 => 2)))
# expect: ValueIterator for a Dict{Int64, Int64} with 1 entry. Values:|
# expect:   2|
foreach(on_screen, ('a', 'é', "text", 1:3, 0:0.5:1, (1, 2.0), π, 0x0f, Vector{Int}, :a, true))
# expect: 'a': ASCII/Unicode U+0061 (category Ll: Letter, lowercase)|
# expect: 'é': Unicode U+00E9 (category Ll: Letter, lowercase)|
# expect: "text"|
# expect: 1:3|
# expect: 0.0:0.5:1.0|
# expect: (1, 2.0)|
# expect: π = 3.1415926535897...|
# expect: 0x0f|
# expect: Vector{Int64} (alias for Array{Int64, 1})|
# expect: :a|
# expect: true|
double(x) = 2x
on_screen(double) # expect: double (generic function with 1 method)|
