# The share of a function that owns a tenth of each period, with fixed ticks and with random ones.
using Profile

@noinline function brief(period::Int)::Nothing
    while Int(time_ns()) % period < period ÷ 10
    end
end

@noinline function rest(period::Int)::Nothing
    while Int(time_ns()) % period >= period ÷ 10
    end
end

function alternate(period::Int, nanoseconds::Int)::Nothing
    stop = Int(time_ns()) + nanoseconds
    while Int(time_ns()) < stop
        brief(period)
        rest(period)
    end
end

"The share of `brief` in half a second's profile that starts `offset` into a period."
function percent(period::Int, offset::Int)::Float64
    Profile.clear()
    start = (Int(time_ns()) ÷ period + 2) * period + offset
    while Int(time_ns()) < start
    end
    @profile alternate(period, 500_000_000)
    data, frames = Profile.retrieve(include_meta = false)
    return 100 * count(word -> word != 0 && any(frame -> frame.func == :brief, frames[word]), data) / count(==(0), data)
end

"The shares for starts that are spread over one interval, closely enough that one of them meets `brief`."
function shares(period::Int, jitter::Bool)::Vector{Float64}
    return map(0:80_000:999_999) do offset
        Profile.init(jitter = jitter)
        percent(period, offset)
    end
end

alternate(1_000_000, 100_000_000)
for period in (1_000_000, 2_000_000, 4_000_000)
    fixed, random = shares(period, false), shares(period, true)
    println("period_us ", period ÷ 1000, " fixed_least ", minimum(fixed), " fixed_most ", maximum(fixed),
            " random_least ", minimum(random), " random_most ", maximum(random))
end
