# The slowdown when far more samples are asked for than can be taken.
using Profile
include("timing.jl")

Profile.init(delay = 1e-6)
for depth in (1, 500, 20_000)
    work = () -> descend(() -> SINK[] = compute(50_000_000), depth)
    plain, sampled = best_of_each(work, () -> @profile(work()), 3)
    println("depth ", depth, " slowdown ", sampled / plain)
end
