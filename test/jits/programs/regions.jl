# Uses each part of the package. A line that starts with `==` heads what follows.
using Lapse
import Profile

cpu_seconds()::Float64 = ccall(:clock, Clong, ()) / 1e6

@noinline function work(seconds::Float64)::Int
    stop, sum = cpu_seconds() + seconds, 0.0
    while cpu_seconds() < stop
        for i in 1:10_000
            sum += sqrt(sum + i)  # busy
        end
    end
    return sum > 0 ? 42 : 0
end
@noinline unprofiled(seconds::Float64)::Int = work(seconds) + 1
@noinline nap() = sleep(0.2)  # naps

samples()::Int = count(iszero, Lapse.fetch(include_meta = false))
complaint(action::Function)::String = try action(); "none" catch error sprint(showerror, error) end

println("== empty")
Lapse.print()
work(0.01), unprofiled(0.01), nap()

println("== summary")
Lapse.@profile answer = work(0.2)
unprofiled(0.1)
Lapse.@profile Lapse.@profile work(0.1)
Lapse.print()
println("== answer\n", answer)
println("== tree")
Lapse.print(format = :tree, threads = 1, groupby = [:thread, :task])
println("== with C")
Lapse.print(format = :tree, C = true, recur = :flat)
println("== Profile")
Profile.print(stdout, Lapse.retrieve()...; format = :flat)
Lapse.save("saved.pb.gz")
Lapse.print("printed.txt")

println("== complaints")
println(complaint(() -> Lapse.print(colour = true)))
println(complaint(() -> Lapse.save("saved.doc")))
println(complaint(() -> Lapse.@profile error("thrown inside")))
println(complaint(() -> Lapse.init(n = 10^7, delay = -1)))

println("== brief")
Lapse.clear()
foreach(_ -> Lapse.@profile(work(0.005)), 1:40)
println(samples())

println("== wall")
Lapse.clear()
Lapse.@profile_walltime nap()
Lapse.print()

println("== interrupted")
function interrupted_sleeps(rounds::Int)::Int
    return count(1:rounds) do _
        work(0.0002)
        ccall(:usleep, Cint, (Cuint,), 200) != 0
    end
end
println(Lapse.@profile(interrupted_sleeps(500)) + Lapse.@profile_walltime(interrupted_sleeps(500)))
