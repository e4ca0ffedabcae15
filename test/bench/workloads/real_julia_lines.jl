# For real Julia. Runs a program under both profilers, and prints the samples that each gives to each of its lines.
using Lapse
import Profile

const PROGRAM = popfirst!(ARGS)

function innermost_lines(data::Vector{UInt64}, table::AbstractDict)::Dict{Int,Int}
    counts, line = Dict{Int,Int}(), 0
    for word in data
        if word == 0
            line == 0 || (counts[line] = get(counts, line, 0) + 1)
            line = 0
        elseif line == 0
            position = findfirst(frame -> String(frame.file) == PROGRAM && frame.func != Symbol("top-level scope"), table[word])
            line = position === nothing ? 0 : table[word][position].line
        end
    end
    return counts
end

# Profile pauses the thread for far longer, and Lapse would see that as time in Profile's handler.
function without_handler(data::Vector{UInt64}, table::AbstractDict)::Vector{UInt64}
    kept, start = UInt64[], 1
    for stop in findall(iszero, data)
        stack = data[start:stop]
        any(word -> any(frame -> frame.func === :usr2_handler, table[word]), stack) || append!(kept, stack)
        start = stop + 1
    end
    return kept
end

function run_for(seconds::Float64)::Nothing
    stop = time() + seconds
    while time() < stop
        redirect_stdout(() -> Base.include(Module(), PROGRAM), devnull)
    end
end

run_for(0.001)
Profile.init(n = 10^8, delay = 0.001)
Lapse.@profile Profile.@profile run_for(4.0)
data, table = Lapse.retrieve(include_meta = false)
ours = innermost_lines(without_handler(data, table), table)
theirs = innermost_lines(Profile.retrieve(include_meta = false)...)
for line in union(keys(ours), keys(theirs))
    println("line ", line, " ", get(ours, line, 0), " ", get(theirs, line, 0))
end
