# Usage: features.jl DIRECTORY SHAPE..., where a shape is SAMPLES,DEPTH,THREADS,STACKS,OBJECTS.
# Times each feature of the Profile module on real samples of each shape. Julia runs those that it has.
using Profile
include("timing.jl")

const ROUNDS_FOR_A_LEAF = 2000
const ALLOCATION_RATE = 0.01
const KEPT = Ref{Any}(nothing)

struct Shape
    samples::Int
    depth::Int
    threads::Int
    stacks::Int
    objects::Int
end

const SHAPES = [Shape([parse(Int, size) for size in split(label, ",")]...) for label in ARGS[2:end]]

# Each leaf is compiled by itself, and so has an object of its own.
define_leaf(number::Int) = include_string(Main, """
    function leaf_$number(x::Int)
        for _ in 1:$ROUNDS_FOR_A_LEAF
            x = scramble(x) ⊻ (x >>> 7)
        end
        KEPT[] = Ref(x)
        return x
    end""")

const LEAVES = Any[define_leaf(number) for number in 1:maximum(shape -> shape.objects, SHAPES)]

# Each bit of `path` picks one of two calls.
@noinline function branch(leaf, depth::Int, path::Int)::Int
    depth == 0 && return leaf(path)
    isodd(path) && return branch(leaf, depth - 1, path >> 1) + 1
    return branch(leaf, depth - 1, path >> 1) + 2
end

function call_leaves(shape::Shape, calls::UnitRange{Int})
    for call in calls
        SINK[] += branch(LEAVES[call%shape.objects+1], shape.depth, call % shape.stacks)
    end
end

function work(shape::Shape, calls::Int)
    share = cld(calls, shape.threads)
    for first in 1:share:calls
        wait(Threads.@spawn call_leaves(shape, first:first+share-1))
    end
end

function time_feature(label::String, name::String, feature::Function)
    seconds = @elapsed feature()
    for _ in 1:(seconds < 0.05 ? 2 : 0)
        seconds = min(seconds, @elapsed feature())
    end
    println(label, " ", name, " ms ", 1000seconds)
end

sampling_features(shape::Shape, calls::Int) = Any[
    ("start_stop", () -> @profile(nothing)),
    ("work_alone", () -> work(shape, calls)),
    ("work_cpu", () -> @profile(work(shape, calls))),
    ("work_wall", () -> @profile_walltime(work(shape, calls))),
    ("work_allocs", () -> Profile.Allocs.@profile(sample_rate = ALLOCATION_RATE, work(shape, calls))),
    ("fetch_allocs", () -> Profile.Allocs.fetch())]

report(format::Symbol) = (String(format), () -> Profile.print(devnull; format))

reading_features() = Any[
    ("fetch", () -> Profile.fetch()), ("retrieve", () -> Profile.retrieve()), report(:tree), report(:flat),
    ("tree_C", () -> Profile.print(devnull, C = true)), ("by_task", () -> Profile.print(devnull, groupby = :task))]

function lapse_features(stem::String)
    saved = stem * ".pb.gz"
    saving = [("save_" * ending, () -> Profile.save("$stem.$ending")) for ending in
              ("pb.gz", "folded", "speedscope.json", "html")]
    return Any[report(:summary), report(:source), report(:callers), saving..., ("load_pb.gz", () -> Profile.load(saved)),
               ("merge", () -> Profile.load(saved, saved)), ("diff", () -> Profile.diff(devnull, saved, saved))]
end

function time_features(label::String, features::Vector{Any})
    for (name, feature) in features
        time_feature(label, name, feature)
    end
end

function take_samples(shape::Shape, calls::Int)
    Profile.clear()
    Profile.init(n = 20_000_000, delay = 0.0001)
    while count(iszero, Profile.fetch(include_meta = false)) < shape.samples
        @profile work(shape, calls)
    end
end

function measure(label::String, shape::Shape)
    calls = 5shape.samples
    gate = Channel{Int}(0)
    idlers = [Threads.@spawn(take!(gate)) for _ in 1:shape.threads]
    work(shape, 20shape.objects)
    Profile.Allocs.clear()
    Profile.init(n = 20_000_000, delay = 0.001)
    time_features(label, sampling_features(shape, calls))
    foreach(_ -> put!(gate, 0), idlers)
    take_samples(shape, calls)
    time_features(label, reading_features())
    isdefined(Profile, :save) && time_features(label, lapse_features(joinpath(ARGS[1], "module")))
end

measure("warming", SHAPES[1])
for (label, shape) in zip(ARGS[2:end], SHAPES)
    measure(label, shape)
end
