# The allocation profiler's estimates against the allocator's own count, and its cost.
using Profile
include("timing.jl")

mutable struct Parcel
    label::String
    items::Vector{Int}
end

const PARCELS = 5_000_000
const SHELF = [Parcel("", Int[]) for _ in 1:64]

function pack(count::Int)
    for i in 1:count
        SHELF[i%64+1] = Parcel(string(i), zeros(Int, i % 100_000 == 0 ? 100_000 : i % 16))
    end
end

pack(100_000)
plain, sampled = best_of_each(() -> pack(PARCELS ÷ 5), () -> Profile.Allocs.@profile(pack(PARCELS ÷ 5)), 7)

Profile.Allocs.clear()
bytes = @allocated Profile.Allocs.@profile pack(PARCELS)
allocs = Profile.Allocs.fetch().allocs
estimated_bytes = sum(alloc -> alloc.size * alloc.count, allocs)
estimated_parcels = sum(alloc.count for alloc in allocs if string(alloc.type) == "Parcel")
println("allocations bytes_percent ", 100abs(estimated_bytes / bytes - 1),
        " count_percent ", 100abs(estimated_parcels / PARCELS - 1), " slowdown_percent ", 100(sampled / plain - 1))
