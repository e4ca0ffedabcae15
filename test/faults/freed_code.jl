# Each sample names the code that was there at its time, though that code has been replaced since.
# lapse only
include("samples.jl")

define(version) = include_string(Main, """
    @noinline version_$version() = until_sampled(spin_briefly) + $version
    @noinline replaced() = version_$version() + 1
    replaced()
    """, "version_$version.jl")

@profile for version in 1:12
    define(version)
    GC.gc()
end

function versions_named(stack)
    files = Set(String(frame.file) for frame in stack if frame.func == :replaced)
    names = Set("$(frame.func).jl" for frame in stack if startswith(String(frame.func), "version_"))
    return files == names && length(names) == 1 ? first(names) : "mixed"
end

named = Set(versions_named(stack) for stack in stacks() if passes_through(stack, :until_sampled))
println("mixed" in named, " ", length(named)) # expect: false 12
