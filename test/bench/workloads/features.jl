# Usage: features.jl SHAPE..., as for shapes.jl, with a scratch directory in LAPSE_BENCH_FILES.
# Times each feature of the Profile module on real samples of each shape. Julia runs those that it has.
using Profile
include("shapes.jl")

const ALLOCATION_RATE = 0.01

function time_feature(label::String, name::String, feature::Function)
    seconds = @elapsed feature()
    for _ in 1:(seconds < 0.05 ? 2 : 0)
        seconds = min(seconds, @elapsed feature())
    end
    println(label, " ", name, " ms ", 1000seconds)
end

sampling_features(shape::Shape) = Any[
    ("start_stop", () -> @profile(nothing)),
    ("work_alone", () -> work(shape)),
    ("work_cpu", () -> @profile(work(shape))),
    ("work_wall", () -> @profile_walltime(work(shape))),
    ("work_allocs", () -> Profile.Allocs.@profile(sample_rate = ALLOCATION_RATE, work(shape))),
    ("fetch_allocs", () -> Profile.Allocs.fetch())]

report(format::Symbol) = (String(format), () -> Profile.print(devnull; format))

reading_features() = Any[
    ("fetch", () -> Profile.fetch()), ("retrieve", () -> Profile.retrieve()), report(:tree), report(:flat),
    ("tree_C", () -> Profile.print(devnull, C = true)), ("by_task", () -> Profile.print(devnull, groupby = :task))]

function lapse_features(stem::String)
    saved = stem * ".pb.gz"
    saving = [("save_" * split(ending, ".")[1], () -> Profile.save("$stem.$ending")) for ending in
              ("pb.gz", "folded", "speedscope.json", "html")]
    return Any[report(:summary), report(:source), report(:callers), saving..., ("load_pb", () -> Profile.load(saved)),
               ("merge", () -> Profile.load(saved, saved)), ("diff", () -> Profile.diff(devnull, saved, saved))]
end

function time_features(label::String, features::Vector{Any})
    for (name, feature) in features
        time_feature(label, name, feature)
    end
end

function take_samples(shape::Shape)
    Profile.clear()
    Profile.init(n = 20_000_000, delay = 0.0001)
    while count(iszero, Profile.fetch(include_meta = false)) < shape.samples
        @profile work(shape)
    end
end

function measure(label::String, shape::Shape)
    gate = Channel{Int}(0)
    idlers = [Threads.@spawn(take!(gate)) for _ in 1:shape.threads]
    work(shape, 20shape.objects)
    Profile.Allocs.clear()
    Profile.init(n = 20_000_000, delay = 0.001)
    time_features(label, sampling_features(shape))
    foreach(_ -> put!(gate, 0), idlers)
    take_samples(shape)
    time_features(label, reading_features())
    isdefined(Profile, :save) && time_features(label, lapse_features(joinpath(ENV["LAPSE_BENCH_FILES"], "module")))
end

measure("warming", SHAPES[1])
for (label, shape) in zip(ARGS, SHAPES)
    measure(label, shape)
end
