# Computes and then sleeps after a profile, while the benchmark watches its threads.
using Profile
include("timing.jl")

@profile spin(0.1)
@profile_walltime spin(0.1)
before = Profile.stats().signals_sent
spin(0.5)
println("signals ", Profile.stats().signals_sent - before)
flush(stdout)
sleep(2)
