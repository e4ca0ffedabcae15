# lapse only
include("helpers.jl")

mutable struct Cell
    value::Int
end

const KEPT = Any[nothing]

@noinline function make(count)
    for i in 1:count
        KEPT[1] = Cell(i)
        KEPT[1] = Vector{Float64}(undef, i % 100 == 0 ? 500 : 2)
    end
end

estimate(allocs) = sum(alloc.size * alloc.count for alloc in allocs)

make(1000)
Profile.Allocs.@profile sample_rate = 1 make(100)
results = Profile.Allocs.fetch()
cells = [alloc for alloc in results.allocs if alloc.type == Cell]
println(sum(alloc.count for alloc in cells)) # expect: 100.0
println(unique((alloc.size, alloc.thread, alloc.task, alloc.timestamp > 0) for alloc in cells) == [(16, 1, 1, true)]) # expect: true
println([frame.line for frame in cells[1].stacktrace if frame.func == :make]) # expect: [12]
cell_rows(text) = [split(row)[end-1] for row in split(text, "\n") if endswith(row, "[Cell]")]
println(join(cell_rows(printed(Profile.Allocs.print, units = :samples)))) # expect: 100
println(join(cell_rows(printed(Profile.Allocs.print, results, units = :samples)))) # expect: 100
println(Profile.fetch()) # expect: UInt64[]

Profile.Allocs.clear()
Profile.Allocs.start(sample_rate = 1)
make(7)
Profile.Allocs.stop()
Profile.Allocs.stop()
make(7)
println(count(alloc -> alloc.type == Cell, Profile.Allocs.fetch().allocs)) # expect: 7

# At the default rate the estimate is close, whether the program allocates little or much.
for count in (300, 10_000, 300_000)
    Profile.Allocs.clear()
    bytes = Profile.Allocs.@profile @allocated make(count)
    println(abs(estimate(Profile.Allocs.fetch().allocs) / bytes - 1) < 0.05)
end
# expect: true
# expect: true
# expect: true
