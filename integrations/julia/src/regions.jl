# Regions nest, and the outermost one sets the mode.

function enter(mode::String)::Nothing
    @lock RECORDER.lock begin
        RECORDER.depth == 0 && request(["start", mode, string(RECORDER.delay)])
        RECORDER.depth += 1
    end
    return nothing
end

function leave()::Nothing
    @lock RECORDER.lock begin
        RECORDER.depth -= 1
        RECORDER.depth == 0 && request(["stop"])
    end
    return nothing
end

# Unlike `try`, this form opens no scope, so the code's assignments stay visible.
region(mode::String, code)::Expr = Expr(:block, :(enter($mode)), Expr(:tryfinally, esc(code), :(leave())))

"""
    Lapse.@profile code

Runs `code` and returns its value, while sampling every thread that uses a CPU. Samples add up until
[`Lapse.clear`](@ref).
"""
macro profile(code)
    return region("cpu", code)
end

"""
    Lapse.@profile_walltime code

As [`Lapse.@profile`](@ref), but samples every task, running or waiting.
"""
macro profile_walltime(code)
    return region("wall", code)
end

"""
    Lapse.init(; n, delay)

Sets the seconds between samples for later regions. The default is 0.001.
`n` is the size of Profile's buffer. Lapse never fills up, so it ignores `n`.
"""
function init(; n::Union{Integer,Nothing} = nothing, delay::Real = RECORDER.delay)::Nothing
    request(["delay", string(Float64(delay))])
    RECORDER.delay = delay
    return nothing
end

"""
    Lapse.clear()

Forgets the samples taken so far.
"""
function clear()::Nothing
    request(["clear"])
    return nothing
end
