# Idle tasks take nothing from a busy one, and in wall-clock mode each adds up to the time that it waited.
# lapse only
# modes: auto
include("samples.jl")

const IDLE = 1000
const ARRIVED = Channel{Int}(IDLE)
const RELEASE = Channel{Int}(IDLE)

@noinline idle() = take!(RELEASE) + 1

tasks = [Threads.@spawn (put!(ARRIVED, 1); idle()) for _ in 1:IDLE]
foreach(_ -> take!(ARRIVED), 1:IDLE)
sleep(0.3)

used = @profile spin(200)
println(near(samples_in(:spin), used, 25)) # expect: near
println(near(samples_in(:idle), 0, 25)) # expect: near

Profile.clear()
@profile_walltime spin(200)
counts = Profile.stats()
println(near(counts.samples / (IDLE + 1), 1000 * counts.elapsed_seconds, 5)) # expect: near
println(counts.signals_sent < 2000 * counts.elapsed_seconds + IDLE / 2) # expect: true

foreach(i -> put!(RELEASE, i), 1:IDLE)
foreach(wait, tasks)
