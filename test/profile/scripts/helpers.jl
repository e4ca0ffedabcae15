using Profile

@noinline function spin(seconds)
    stop = time_ns() + round(UInt64, seconds * 1e9)
    while time_ns() < stop
    end
end

# On a busy machine a fixed time may give no CPU, so this goes on until there are enough samples.
function sample_until(f, count)
    while Profile.stats().samples < count
        @profile f()
    end
end

function printed(printer, arguments...; options...)
    io = IOBuffer()
    printer(io, arguments...; options...)
    return String(take!(io))
end

function complaint(f)
    try
        f()
    catch problem
        return problem isa ArgumentError ? problem.msg : "wrong kind of error"
    end
    return "no error"
end
