# Sizes that cannot be had raise errors, and leave the collection as it was.
# lapse only
refused(f) = try f(); false catch e; e isa Union{OutOfMemoryError,ArgumentError} end
v, d = [1, 2], Dict(1 => 2)
println(all(refused, (() -> zeros(10^15), () -> fill(0, 2^32, 2^32), () -> "ab"^(2^62), () -> lpad("", 2^55),
                      () -> resize!(v, 2^58), () -> resize!(v, typemax(Int)), () -> sizehint!(d, 2^56))))
# expect: true
println(push!(v, 3), d) # expect: [1, 2, 3]Dict(1 => 2)
