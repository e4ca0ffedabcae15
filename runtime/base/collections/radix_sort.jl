# Sorting Ints and floats by their bits, most significant first.

const MOST_BUCKETS = 2048

function key_range(keys::Ptr{Int}, count::Int)
    least = greatest = Core.load(keys, 1)
    for i in 2:count
        least = min(least, Core.load(keys, i))
        greatest = max(greatest, Core.load(keys, i))
    end
    return (least, greatest)
end

bucket_of(key::Int, least::Int, shift::Int) = (key - least) >>> (shift & 63) + 1

# Puts the keys in the order of their buckets, and leaves in `ends` the last position of each.
function deal!(keys::Ptr{Int}, count::Int, spare::Ptr{Int}, ends::Ptr{Int}, buckets::Int, least::Int,
               shift::Int)
    zero_cells(ends, buckets + 1)
    for i in 1:count
        next = bucket_of(Core.load(keys, i), least, shift) + 1
        Core.store(ends, next, Core.load(ends, next) + 1)
    end
    for bucket in 2:buckets
        Core.store(ends, bucket, Core.load(ends, bucket) + Core.load(ends, bucket - 1))
    end
    for i in 1:count
        key = Core.load(keys, i)
        bucket = bucket_of(key, least, shift)
        position = Core.load(ends, bucket) + 1
        Core.store(ends, bucket, position)
        Core.store(spare, position, key)
    end
    move_cells(keys, spare, count)
end

# Deals until no bucket has more than a few keys that differ.
function deal_finely!(keys::Ptr{Int}, count::Int, spare::Ptr{Int}, ends::Ptr{Int})
    least, greatest = key_range(keys, count)
    least == greatest && return nothing
    shift = max(leading_zeros(min(count, MOST_BUCKETS - 1)) - leading_zeros(greatest - least), 0)
    buckets = bucket_of(greatest, least, shift)
    deal!(keys, count, spare, ends, buckets, least, shift)
    start = 0
    for bucket in 1:(shift == 0 ? 0 : buckets)
        stop = Core.load(ends, bucket)
        stop - start > SMALL_SORT &&
            deal_finely!(cell(keys, start + 1), stop - start, spare, cell(ends, buckets + 1))
        start = stop
    end
end

# Each level takes at least five of the 64 bits, and keeps its bucket ends while the next one runs.
function sort_keys!(keys::Ptr{Int}, count::Int)
    ends = Core.allocate(Int, 13 * min(2 * count, MOST_BUCKETS) + 1, Vector{Int})
    deal_finely!(keys, count, Core.allocate(Int, count, Vector{Int}), ends)
    insertion_sort!(keys, count, Ordering(isless, identity, false))
end

radix_sort!(a::Vector{Int}) = sort_keys!(a.data, a.length)

# NaN goes last, whatever its sign.
function radix_sort!(a::Vector{Float64})
    floats, keys = a.data, Core.cast(Ptr{Int}, a.data)
    for i in 1:a.length
        x = Core.load(floats, i)
        Core.store(keys, i, ordinal(ifelse(isnan(x), abs(x), x)))
    end
    sort_keys!(keys, a.length)
    for i in 1:a.length
        Core.store(floats, i, from_ordinal(Core.load(keys, i)))
    end
end
