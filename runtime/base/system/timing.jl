# Clocks, and what @time, @elapsed and @allocated call.
export time, time_ns

time() = ccall(:clock_seconds, Float64, ())
time_ns() = ccall(:clock_nanoseconds, UInt64, ())
allocated_bytes() = ccall(:allocated_bytes, Int, ())

struct Timing
    bytes::Int
    objects::Int
    collecting_ns::Int
    elapsed_ns::Int
end

timing_start() =
    Timing(allocated_bytes(), ccall(:allocated_objects, Int, ()), ccall(:collecting_nanoseconds, Int, ()),
           time_ns())

fixed(x::Real, places::Int) = ccall(:format_text, String, (Any, Any), "%.*f", (places, Float64(x)))

function bytes_text(bytes::Int)
    bytes < 1024 && return counted(bytes, "byte")
    power = min(ndigits(bytes; base = 1024) - 1, 4)
    return string(fixed(bytes / 1024^power, 3), ' ', "KMGT"[power], "iB")
end

function allocations_text(objects::Int)
    objects < 1000 && return counted(objects, "allocation")
    power = min(ndigits(objects; base = 1000) - 1, 4)
    return string(fixed(objects / 1000^power, 2), ' ', "kMGT"[power], " allocations")
end

function timing_report(start::Timing, label = nothing)
    elapsed = time_ns() % Int - start.elapsed_ns
    now = timing_start()
    notes = String[]
    bytes, collecting = now.bytes - start.bytes, now.collecting_ns - start.collecting_ns
    bytes > 0 && push!(notes, allocations_text(now.objects - start.objects) * ": " * bytes_text(bytes))
    collecting > 0 && push!(notes, fixed(100 * collecting / elapsed, 2) * "% gc time")
    seconds = fixed(elapsed / 1e9, 6)
    println(label === nothing ? lpad(seconds, 10) : "$label: $seconds", " seconds",
            isempty(notes) ? "" : " ($(join(notes, ", ")))")
end
