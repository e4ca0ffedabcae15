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
