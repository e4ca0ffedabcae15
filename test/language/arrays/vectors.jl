# Making, indexing and changing vectors.
check(values...) = println(join(map(repr, values), "  "))
fails(f) = try f(); println("no error") catch e; println(nameof(typeof(e))) end
message(f) = try f(); println("no error") catch e; println(first(split(sprint(showerror, e), '\n'))) end

check([], Int[], [1, 2.0], [1, "a"], [1, nothing], [0x01, 2], [true, false], ['a'], [[1], [2.0]], [[1], []], Float64[1, 2], Any[1], [nothing])
# expect: Any[]  Int64[]  [1.0, 2.0]  Any[1, "a"]  Union{Nothing, Int64}[1, nothing]  [1, 2]  Bool[1, 0]  ['a']  [[1.0], [2.0]]  Vector{Any}[[1], []]  [1.0, 2.0]  Any[1]  [nothing]
check(zeros(2), zeros(Int, 2), ones(Bool, 2), fill("a", 2), trues(2), falses(0), Vector{Int}(), Vector{Float64}(1:2), length(Vector{Int}(undef, 3)))
# expect: [0.0, 0.0]  [0, 0]  Bool[1, 1]  ["a", "a"]  Bool[1, 1]  Bool[]  Int64[]  [1.0, 2.0]  3
check(typeof(trues(2)), typeof(similar([1], Float64)), Vector{String}(undef, 2), isassigned(Vector{Any}(undef, 1), 1), Vector{Union{Nothing,Int}}(nothing, 2))
# expect: BitVector  Vector{Float64}  [#undef, #undef]  false  Union{Nothing, Int64}[nothing, nothing]
v = [10, 20, 30, 40, 50]
check(v[2], v[end], v[begin], v[2:3], v[4:3], v[end:-2:1], v[[1, 1]], v[:], v[[true, false, true, false, false]], v[0x02], v[2, 1], get(v, 9, 0))
# expect: 20  50  10  [20, 30]  Int64[]  [50, 30, 10]  [10, 10]  [10, 20, 30, 40, 50]  [10, 30]  20  20  0
check(first(v), last(v), first(v, 2), last(v, 9), size(v), size(v, 2), ndims(v), eltype(v), lastindex(v), checkbounds(Bool, v, 6), only([1]))
# expect: 10  50  [10, 20]  [10, 20, 30, 40, 50]  (5,)  1  1  Int64  5  false  1
check(push!([1], 2, 3), pushfirst!([1], 2, 3), append!([1], 2:3), append!([1.0], [2], [3]), prepend!([1], [2, 3]), insert!([1, 2], 2, 9), insert!([1], 2, 9))
# expect: [1, 2, 3]  [2, 3, 1]  [1, 2, 3]  [1.0, 2.0, 3.0]  [2, 3, 1]  [1, 9, 2]  [1, 9]
check(pop!([1, 2]), popfirst!([1, 2]), popat!([1, 2, 3], 2), deleteat!([1, 2, 3], 1), deleteat!([1, 2, 3, 4], 2:3), deleteat!([1, 2, 3], [1, 3]))
# expect: 2  1  2  [2, 3]  [1, 4]  [2]
check(splice!(v, 2), splice!(v, 2:3, [7, 8, 9]), splice!(v, 1:0, 5), v)
# expect: 20  [30, 40]  Int64[]  [5, 10, 7, 8, 9, 50]
check(resize!([1, 2, 3], 1), empty!([1]), filter!(isodd, [1, 2, 3]), keepat!([1, 2, 3], [2]), fill!([1, 2], 0), reverse!([1, 2, 3]), reverse([1, 2, 3, 4], 2, 3))
# expect: [1]  Int64[]  [1, 3]  [2]  [0, 0]  [3, 2, 1]  [1, 3, 2, 4]
check((w = [1, 2, 3]; append!(w, w)), (w = [1, 2, 3]; w[1:2] = [8, 9]; w), (w = [1, 2, 3]; w[3:-1:1] = w; w), copyto!([0, 0, 0], 2, [7, 8], 1, 2))
# expect: [1, 2, 3, 1, 2, 3]  [8, 9, 3]  [3, 2, 1]  [0, 7, 8]
check([1, 2] == [1.0, 2.0], [1, 2] < [1, 3], isless([1], [1, 0]), [1, 2] + [3, 4], [1, 2] - [1, 1], 2 * [1, 2], [1, 2] / 2, -[1], 2 in [1, 2])
# expect: true  true  true  [4, 6]  [0, 1]  [2, 4]  [0.5, 1.0]  [-1]  true
check(vcat([1], [2.5], 3), vcat(), vcat(1, 2), [[1, 2]; 3], vcat(["a"], "b"), reduce(vcat, [[1], [2, 3]]), vcat([[1], [2]]...), Int[[1]; 2.0])
# expect: [1.0, 2.5, 3.0]  Any[]  [1, 2]  [1, 2, 3]  ["a", "b"]  [1, 2, 3]  [1, 2]  [1, 2]
check(repeat([1, 2], 2), repeat([1, 2]; inner = 2), circshift([1, 2, 3], 1), circshift([1, 2, 3], -1), diff([1, 4, 9]), replace([1, 2, 1], 1 => 0))
# expect: [1, 2, 1, 2]  [1, 1, 2, 2]  [3, 1, 2]  [2, 3, 1]  [3, 5]  [0, 2, 0]
check((w = [[1]]; c = copy(w); d = deepcopy(w); push!(w[1], 2); (c, d)), (w = [1, 2, 3]; view(w, 2:3)[1] = 9; w), sum(view([1, 2, 3], 2:3)))
# expect: ([[1, 2]], [[1]])  [1, 9, 3]  5
function churn()
    queue, model = Int[], Int[]
    state = 1
    for i in 1:3000
        state = state * 48271 % 2147483647
        at = state ÷ 7 % (length(model) + 1) + 1
        if state % 7 < 4
            insert!(queue, at, i)
            model = vcat(model[1:at-1], i, model[at:end])
        elseif state % 7 == 4
            pushfirst!(queue, i)
            model = vcat(i, model)
        elseif at <= length(model)
            state % 7 == 5 ? deleteat!(queue, at) : (popfirst!(queue); at = 1)
            model = vcat(model[1:at-1], model[at+1:end])
        end
    end
    return queue == model, length(queue)
end
check(churn()) # expect: (true, 1358)
function drained_in_order(backlog)
    queue, taken = String[], String[]
    for i in 1:600
        i % 50 == 0 ? append!(queue, [string(i), "extra"]) : push!(queue, string(i))
        length(queue) > backlog && push!(taken, popfirst!(queue))
    end
    return filter(!=("extra"), [taken; queue]) == map(string, 1:600)
end
check(all(drained_in_order, (0, 1, 7, 100))) # expect: true
message(() -> [1, 2][3]) # expect: BoundsError: attempt to access 2-element Vector{Int64} at index [3]
message(() -> [1, 2][0:1]) # expect: BoundsError: attempt to access 2-element Vector{Int64} at index [0:1]
message(() -> pop!(Int[])) # expect: ArgumentError: array must be non-empty
message(() -> push!([1], 1.5)) # expect: InexactError: Int64(1.5)
fails(() -> push!([1], "a")) # expect: MethodError
fails(() -> [1][1.0]) # expect: ArgumentError
fails(() -> Vector{String}(undef, 1)[1]) # expect: UndefRefError
fails(() -> zeros(-1)) # expect: ArgumentError
fails(() -> zeros(2^40, 2^40)) # expect: ArgumentError
fails(() -> [1, 2] + [1]) # expect: DimensionMismatch
fails(() -> setindex!([1, 2], 0, 1:2)) # expect: ArgumentError
fails(() -> setindex!([1, 2], [1], 1:2)) # expect: DimensionMismatch
fails(() -> insert!([1], 3, 1)) # expect: BoundsError
fails(() -> deleteat!([1, 2], [2, 1])) # expect: ArgumentError
