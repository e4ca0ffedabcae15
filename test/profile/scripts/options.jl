# lapse only
include("helpers.jl")

sample_until(() -> spin(0.005), 10)
before = Profile.fetch()
println(complaint(() -> Profile.init(delay = 0))) # expect: delay cannot be 0: it must be a number of seconds from 1e-6 to 86400
println(complaint(() -> Profile.init(delay = "1"))) # expect: delay cannot be "1": it must be a number of seconds
println(complaint(() -> Profile.init(n = -1))) # expect: n cannot be -1: it must be a number of words, 0 or more
println(complaint(() -> Profile.init(n = 1.5))) # expect: n cannot be 1.5: it must be a whole number of words
println(complaint(() -> Profile.init(jitter = 1))) # expect: jitter cannot be 1: it must be true or false
println(startswith(complaint(() -> Profile.init(threads = "3-1")), "threads cannot be `3-1`")) # expect: true
println(complaint(() -> Profile.init(dealy = 1))) # expect: Profile.init has no option `dealy`; its options are n, delay, jitter, threads
println(Profile.fetch() == before) # expect: true

Profile.init(n = 2_000_000)
Profile.init(delay = 0.002)
println(Profile.init() == (2_000_000, 0.002)) # expect: true

println(complaint(() -> Profile.print(format = :flta))) # expect: format cannot be `flta`: it must be one of tree, flat, summary, source, callers
println(occursin("sortedby", complaint(() -> Profile.print(sort = :count)))) # expect: true
println(complaint(() -> Profile.print(UInt64[1, 2]))) # expect: the profile data is cut short: its last word is not zero
println(startswith(complaint(() -> Profile.Allocs.@profile sample_rate = 2 1), "sample_rate cannot be 2")) # expect: true
println(Profile.is_running()) # expect: false
