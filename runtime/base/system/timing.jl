# Clocks, and what @time, @timed, @elapsed and @allocated call.
export time, time_ns

time() = ccall(:clock_seconds, Float64, ())
time_ns() = ccall(:clock_nanoseconds, UInt64, ())

# Core.measure_begin makes one, and Core.measure_end completes it. The fields are as in measure.c.
mutable struct Measurement
    bytes::Int
    objects::Int
    elapsed_ns::Int
    collecting_ns::Int
    compiling_ns::Int
end

@noinline measured_bytes(measurement::Measurement, value)::Int = measurement.bytes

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

share_text(part::Int, whole::Int, name::String) = fixed(100 * min(part / whole, 1.0), 2) * "% $name time"

@noinline function print_timing(measurement::Measurement, label)
    elapsed = measurement.elapsed_ns
    notes = String[]
    measurement.bytes > 0 &&
        push!(notes, allocations_text(measurement.objects) * ": " * bytes_text(measurement.bytes))
    measurement.collecting_ns > 0 && push!(notes, share_text(measurement.collecting_ns, elapsed, "gc"))
    measurement.compiling_ns > 0 && push!(notes, share_text(measurement.compiling_ns, elapsed, "compilation"))
    seconds = fixed(elapsed / 1e9, 6)
    println(label === nothing ? lpad(seconds, 10) : "$label: $seconds", " seconds",
            isempty(notes) ? "" : " ($(join(notes, ", ")))")
end

@noinline function timing_report(measurement::Measurement, value, label)
    print_timing(measurement, label)
    return value
end

struct GC_Diff
    allocd::Int
    poolalloc::Int
    total_time::Int
end

gc_alloc_count(counts::GC_Diff) = counts.poolalloc

@noinline timing_record(m::Measurement, value) =
    (value = value, time = m.elapsed_ns / 1e9, bytes = m.bytes, gctime = m.collecting_ns / 1e9,
     gcstats = GC_Diff(m.bytes, m.objects, m.collecting_ns), lock_conflicts = 0,
     compile_time = m.compiling_ns / 1e9, recompile_time = 0.0)
