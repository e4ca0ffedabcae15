# lapse only
# modes: auto
include("../../profile/scripts/helpers.jl")

directory = get(ENV, "TMPDIR", "/tmp")
path = joinpath(directory, "run.pb.gz")
message(f) = try f(); "no error" catch problem; problem.msg end

Profile.name_thread("only")
sample_until(() -> spin(0.02), 60)
Profile.save(path)
loaded = Profile.load(path)
for options in ((:tree, false), (:tree, true), (:summary, false), (:source, false), (:flat, true))
    format, C = options
    print(printed(Profile.print; format, C, groupby = :thread) == printed(Profile.print, loaded; format, C, groupby = :thread), " ")
end
println("same") # expect: true true true true true same

samples = Profile.stats().samples
println(occursin("Total snapshots: $(2samples).", printed(Profile.print, Profile.load(path, path)))) # expect: true

Profile.save(path; source = false)
println(occursin("while time_ns()", printed(Profile.print, loaded; format = :source))) # expect: true
println(occursin("while time_ns()", printed(Profile.print, Profile.load(path); format = :source))) # expect: false

folded = joinpath(directory, "run.folded")
Profile.save(folded, loaded; combine = :function)
println(sum(parse(Int, split(line)[end]) for line in readlines(folded)) == samples) # expect: true
println(occursin(";spin", read(folded, String))) # expect: true

println(message(() -> Profile.save("run.svg")))
# expect: run.svg names no format: it must end in .pb.gz, .pprof, .folded, .collapsed, .speedscope.json or .html
println(message(() -> Profile.save("/nowhere/run.html")))
# expect: /nowhere/run.html cannot be written: No such file or directory
println(message(() -> Profile.load("absent.pb.gz"))) # expect: absent.pb.gz cannot be opened: No such file or directory
println(Profile.stats().samples == samples) # expect: true

before = Profile.snapshot()
println(occursin("within the noise", printed(Profile.diff, before, path))) # expect: true
sample_until(() -> spin(0.02), 5samples + 100)
page = joinpath(directory, "diff.html")
println(occursin("slower  spin", printed(Profile.diff, before; page)), " ", isfile(page)) # expect: true true

kept = []
Profile.Allocs.@profile sample_rate = 1 for i in 1:50
    push!(kept, [i])
end
Profile.Allocs.save(path)
println(printed(Profile.Allocs.print) == printed(Profile.print, Profile.load(path))) # expect: true
println(message(() -> Profile.diff(before, path))) # expect: a profile of memory does not go with a profile of time

for _ in 1:200
    Profile.load(path)
end
println(occursin("spin", printed(Profile.print, before))) # expect: true
