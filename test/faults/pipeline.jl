# Tasks, channels and locks give their usual answer while sampled every 100 µs.
# lapse only
# modes: auto
using Profile

Profile.init(delay = 1e-4)
@profile include("../programs/pipeline.jl")
# expect: orders 400 regions 106 revenue 6775859
# expect: checksum 322952653
@profile_walltime main()
# expect: orders 400 regions 106 revenue 6775859
# expect: checksum 322952653
println(Profile.stats().stacks_walked > 0) # expect: true
