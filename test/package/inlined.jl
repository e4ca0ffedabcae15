# The tests of an installed `lapse` look for these lines in its report.
@inline scramble(x::UInt64)::UInt64 = xor(x, x >> 29) * 0xbf58476d1ce4e5b9

function spin(x::UInt64, seconds::Float64)::UInt64
    stop = time() + seconds
    while time() < stop
        for _ in 1:100_000
            x = scramble(x)
        end
    end
    return x
end

using Profile
spin(UInt64(1), 0.0)
@profile spin(UInt64(1), 0.2)
data, table = Profile.retrieve(include_meta = false)
for frames in values(table), frame in frames
    println(frame.func, " ", basename(string(frame.file)), ":", frame.line, frame.inlined ? " inlined" : "")
end
