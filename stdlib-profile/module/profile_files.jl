# Profiles as values: taken from the sampler or loaded from files, and then printed, saved or compared.

"A profile with its names and source looked up, from `snapshot` or `load`."
struct Snapshot
    holder::Handle
end

Base.show(io::IO, ::Snapshot) = Base.print(io, "Profile.Snapshot")

take_snapshot(store::Int, source::Bool)::Snapshot =
    Snapshot(ccall(:profile_hold, Handle, (Int, Bool), store, source))

"The samples of time taken so far, as a value that `clear` leaves alone."
snapshot(; source::Bool = true)::Snapshot = take_snapshot(TIME_STORE, source)

"""
    load(paths...; sample_type)

Reads profiles in any format that `lapse report` reads, and adds them up. Give the result to `print`, `save` or `diff`.
"""
function load(path::AbstractString, others::AbstractString...; sample_type::AbstractString = "")::Snapshot
    holder = ccall(:profile_new_holder, Handle, ())
    for each in (path, others...)
        ccall(:profile_load, Nothing, (Handle, Any, Any), holder, String(each), String(sample_type))
    end
    return Snapshot(holder)
end

report(io::IO, given, held::Snapshot)::String =
    ccall(:profile_held_report, String, (Handle, Handle, Any), held.holder, options_for(io, TIME_STORE, given),
          destination_of(io))

save_snapshot(path::AbstractString, held::Snapshot, options::Handle) =
    ccall(:profile_save, Nothing, (Handle, Any, Handle), held.holder, String(path), options)

function save_store(path::AbstractString, store::Int, given)
    options = options_for(devnull, store, given)
    held = take_snapshot(store, true)
    try
        save_snapshot(path, held, options)
    finally
        ccall(:profile_release, Nothing, (Handle,), held.holder)
    end
end

"""
    save(path, [snapshot]; source, options...)

Writes the samples taken so far, which stay in memory, or a snapshot. The path's ending chooses the format:
`.pb.gz`, `.folded`, `.speedscope.json` or `.html`. The options are those of `print`. A pprof file holds a
hash of each source file, or its whole text with `source = true`. With `source = false` no file has either.
"""
save(path::AbstractString; options...) = save_store(path, TIME_STORE, options)
save(path::AbstractString, held::Snapshot; options...) =
    save_snapshot(path, held, options_for(devnull, TIME_STORE, options))

const Comparable = Union{Snapshot,AbstractString}

as_snapshot(held::Snapshot)::Snapshot = held
as_snapshot(path::AbstractString)::Snapshot = load(path)

"""
    diff([io], before, [after]; tolerance, page, options...)

Prints what became slower or faster, by function. Each side is a path or a snapshot; `after` is by default the
samples taken so far. `tolerance` is the percentage by which the machine's speed may vary, and `page` is a path
for the comparison as HTML.
"""
function diff(io::IO, before::Comparable, after::Comparable = snapshot();
              tolerance::Real = ccall(:profile_default_tolerance, Float64, ()), page::AbstractString = "",
              options...)
    chosen = options_for(io, TIME_STORE, options)
    Base.print(io, ccall(:profile_diff, String, (Handle, Handle, Handle, Float64, Any), as_snapshot(before).holder,
                         as_snapshot(after).holder, chosen, Float64(tolerance), String(page)))
end

diff(before::Comparable, after::Comparable = snapshot(); options...) = diff(stdout, before, after; options...)
