# Raw records behave as Julia's do.
using Profile
using Base.StackTraces: StackFrame

frame(name, line; C = false, inlined = false) = StackFrame(name, Symbol("app.jl"), line, nothing, C, inlined, UInt64(0))
table = Dict{UInt64,Vector{StackFrame}}()
table[1] = [frame(:main, 40)]
table[2] = [frame(:other, 12)]
table[3] = [frame(:inner, 7, inlined = true), frame(:leaf, 3)]
table[5] = [frame(:leaf, 4)]
data = UInt64[5, 1, 0, 3, 2, 0, 5, 2, 0, 5, 2, 0]

println(map(Int, Profile.add_fake_meta(UInt64[1, 0], threadid = 2, taskid = 9))) # expect: [1, 2, 9, 100, 1, 0, 0]
println(Profile.strip_meta(Profile.add_fake_meta(data)) == data) # expect: true
println([(count, f.func) for (count, f) in Profile.callers("leaf", data, table)]) # expect: [(3, :other), (1, :main)]
println([(count, f.func) for (count, f) in Profile.callers("inner", data, table)]) # expect: [(1, :leaf)]
words, frames = Profile.flatten(UInt64[3, 1, 0], table)
println([frames[word].func for word in words if word != 0]) # expect: [:inner, :leaf, :main]
println(Profile.is_running()) # expect: false
println(@profile Profile.is_running()) # expect: true
Profile.clear()
println(Profile.fetch()) # expect: UInt64[]

marked = Profile.add_fake_meta(data)
println([i for i in eachindex(marked) if Profile.is_block_end(marked, i)]) # expect: [8, 16, 24, 32]
println(Profile.nmeta, " ", Base.StackTraces.UNKNOWN, " ", Base.StackTraces.UNKNOWN.line) # expect: 4 ip:0x0 -1
println(try Profile.callers("leaf", data, table; linerange = 3:3) catch e; typeof(e) end) # expect: ArgumentError
println(length(Profile.callers("leaf", data, table; filename = "app.jl", linerange = 3:3))) # expect: 1
@profile_walltime wait(Threads.@spawn sleep(0.2))
waited = Profile.fetch()
println(unique(Int(waited[i-Profile.META_OFFSET_SLEEPSTATE]) for i in eachindex(waited) if Profile.is_block_end(waited, i))) # expect: [3]
println(Profile.len_data() == length(waited)) # expect: true
println(Profile.get_peek_duration()) # expect: 1.0
Profile.set_peek_duration(0.25)
println(Profile.get_peek_duration()) # expect: 0.25
