# Dict: a hash table with open addressing and linear probing.
export Dict, get, get!, haskey, getkey, delete!

# A slot's tag says that it is empty or deleted, or else has the top bit set and seven bits of the key's hash.
const EMPTY_SLOT = 0x00
const DELETED_SLOT = 0x01

mutable struct Dict{K,V} <: AbstractDict{K,V}
    tags::Bytes
    keys::Ptr{K}
    vals::Ptr{V}
    capacity::Int # a power of two, and more than `used`
    count::Int
    used::Int     # slots that are not empty
    lowest::Int   # no slot before this one is full
    changes::Int
    Dict{K,V}() where {K,V} = new_slots!(new{K,V}(), 8)
end

function new_slots!(d::Dict{K,V}, capacity::Int) where {K,V}
    tags = Core.allocate(UInt8, capacity, Dict{K,V})
    zero_cells(tags, capacity)
    keys = Core.allocate(K, capacity, Dict{K,V})
    d.vals = Core.allocate(V, capacity, Dict{K,V})
    d.keys = keys
    d.tags = tags
    d.capacity = capacity
    return mark_empty!(d)
end

function mark_empty!(d::Dict)
    d.count = 0
    d.used = 0
    d.lowest = d.capacity + 1
    return d
end

# The order of the slots depends on the capacity. Otherwise, filling one table in the order of another
# would crowd the keys together and take quadratic time.
@inline scattered(key, capacity::Int) = mix(hash(key) % UInt64 + capacity % UInt64)
@inline tag_of(bits::UInt64) = (bits >> 57) % UInt8 | 0x80
is_full(tag::UInt8) = Core.less_or_equal(0x80, tag)

# The key's slot, or else minus the empty slot that ended the search.
@inline function probe(d::Dict, key, bits::UInt64)
    mask = d.capacity - 1
    tags = d.tags
    wanted = tag_of(bits)
    slot = (bits % Int) & mask + 1
    while true
        tag = Core.load(tags, slot)
        if tag == wanted
            held = Core.load(d.keys, slot)
            (key === held || isequal(key, held)) && return slot
        elseif tag == EMPTY_SLOT
            return -slot
        end
        slot = slot & mask + 1
    end
end

find_slot(d::Dict, key) = probe(d, key, scattered(key, d.capacity))

@inline function fill_slot!(d::Dict, slot::Int, tag::UInt8, key, value)
    Core.store(d.keys, slot, key)
    Core.store(d.vals, slot, value)
    Core.store(d.tags, slot, tag)
    d.count += 1
    d.used += 1
    d.lowest = min(d.lowest, slot)
    return nothing
end

@noinline function rehash!(d::Dict, room::Int)
    tags, keys, vals, old_capacity = d.tags, d.keys, d.vals, d.capacity
    capacity = max(8, 1 << (64 - leading_zeros(room)))
    new_slots!(d, capacity)
    for old in 1:old_capacity
        is_full(Core.load(tags, old)) || continue
        key = Core.load(keys, old)
        bits = scattered(key, capacity)
        slot = (bits % Int) & (capacity - 1) + 1
        while Core.load(d.tags, slot) != EMPTY_SLOT
            slot = slot & (capacity - 1) + 1
        end
        fill_slot!(d, slot, tag_of(bits), key, Core.load(vals, old))
    end
    d.changes += 1
    return d
end

@inline function insert_at!(d::Dict, slot::Int, bits::UInt64, key, value)
    fill_slot!(d, slot, tag_of(bits), key, value)
    d.changes += 1
    d.used * 8 > d.capacity * 5 && rehash!(d, d.count * (d.count < 65536 ? 4 : 3))
    return nothing
end

@inline function as_key(::Type{K}, given) where {K}
    given isa K && return given
    key = convert(K, given)::K
    isequal(key, given) || throw_argument("$(repr(given)) is not a valid key for type $K")
    return key
end

function setindex!(d::Dict{K,V}, given_value, given_key) where {K,V}
    key = as_key(K, given_key)
    value = given_value isa V ? given_value : convert(V, given_value)::V
    bits = scattered(key, d.capacity)
    slot = probe(d, key, bits)
    if slot > 0
        Core.store(d.keys, slot, key)
        Core.store(d.vals, slot, value)
    else
        insert_at!(d, -slot, bits, key, value)
    end
    return d
end

function get!(make::Union{Function,Type}, d::Dict{K,V}, given_key) where {K,V}
    bits = scattered(given_key, d.capacity)
    slot = probe(d, given_key, bits)
    slot > 0 && return Core.load(d.vals, slot)
    key = as_key(K, given_key)
    changes = d.changes
    value = convert(V, make())::V
    d.changes == changes ? insert_at!(d, -slot, bits, key, value) : setindex!(d, value, key)
    return value
end

@inline getindex(d::Dict, key) =
    (slot = find_slot(d, key); slot > 0 ? Core.load(d.vals, slot) : throw_key(key))
@inline get(d::Dict, key, default) = (slot = find_slot(d, key); slot > 0 ? Core.load(d.vals, slot) : default)
getkey(d::Dict, key, default) = (slot = find_slot(d, key); slot > 0 ? Core.load(d.keys, slot) : default)
@inline haskey(d::Dict, key) = find_slot(d, key) > 0
length(d::Dict) = Core.getfield(d, :count)

function delete_slot!(d::Dict, slot::Int)
    forget_cells(cell(d.keys, slot), 1)
    forget_cells(cell(d.vals, slot), 1)
    ends_run = Core.load(d.tags, slot & (d.capacity - 1) + 1) == EMPTY_SLOT
    Core.store(d.tags, slot, ends_run ? EMPTY_SLOT : DELETED_SLOT)
    d.used -= Int(ends_run)
    d.count -= 1
    d.changes += 1
    return d
end

delete!(d::Dict, key) = (slot = find_slot(d, key); slot > 0 ? delete_slot!(d, slot) : d)

function pop!(d::Dict)
    isempty(d) && throw_argument("dict must be non-empty")
    d.lowest = next_slot(d, d.lowest)
    entry = first(d)
    delete_slot!(d, d.lowest)
    return entry
end

function empty!(d::Dict)
    d.changes += 1
    # Clearing takes time in proportion to the capacity, so a table that is mostly unused is replaced.
    needed = max(nextpow(2, 2 * d.count + 1), 8)
    d.capacity > 8 * needed && return new_slots!(d, needed)
    zero_cells(d.tags, d.capacity)
    zero_cells(d.keys, d.capacity)
    zero_cells(d.vals, d.capacity)
    return mark_empty!(d)
end

sizehint!(d::Dict, count::Integer) = count * 8 > d.capacity * 5 ? rehash!(d, div(Int(count) * 8, 5)) : d

# The first full slot from `slot` on, or zero.
@inline function next_slot(d::Dict, slot::Int)
    while slot <= d.capacity
        is_full(Core.load(d.tags, slot)) && return slot
        slot += 1
    end
    return 0
end

@inline function iterate(d::Dict{K,V}, from::Int = d.lowest) where {K,V}
    slot = next_slot(d, from)
    return slot == 0 ? nothing :
           (Core.new(Pair{K,V}, Core.load(d.keys, slot), Core.load(d.vals, slot)), slot + 1)
end

function copy(d::Dict{K,V}) where {K,V}
    result = new_slots!(Dict{K,V}(), d.capacity)
    move_cells(result.tags, d.tags, d.capacity)
    move_cells(result.keys, d.keys, d.capacity)
    move_cells(result.vals, d.vals, d.capacity)
    result.count, result.used, result.lowest = d.count, d.used, d.lowest
    return result
end

function copy_deeply(d::Dict{K,V}, copies) where {K,V}
    haskey(copies, d) && return copies[d]::Dict{K,V}
    result = Dict{K,V}()
    copies[d] = result
    return insert_all!(result, (copy_deeply(key, copies), copy_deeply(value, copies)) for (key, value) in d)
end

function insert_all!(d::AbstractDict, entries)
    for (key, value) in entries
        d[key] = value
    end
    return d
end

Dict{K,V}(entries) where {K,V} = insert_all!(Dict{K,V}(), entries)
Dict{K,V}(d::Dict{K,V}) where {K,V} = copy(d)
Dict{K,V}(entry::Pair, rest::Pair...) where {K,V} = insert_all!(Dict{K,V}(), (entry, rest...))
Dict() = Dict{Any,Any}()
Dict(entry::Pair, rest::Pair...) = Dict((entry, rest...))
Dict(d::AbstractDict) = Dict{keytype(d),valtype(d)}(d)

function Dict(entries)
    declared = knows_eltype(entries) ? empty_dict_for(eltype(entries)) : nothing
    declared === nothing || return insert_all!(declared, entries)
    next = iterate(entries)
    next === nothing && return something(empty_dict_for(inferred_eltype(entries)), Dict())
    key, value = next[1]
    return insert_rest!(setindex!(Dict{typeof(key),typeof(value)}(), value, key), entries, next[2])
end

empty_dict_for(::Type) = nothing
empty_dict_for(::Type{Pair{K,V}}) where {K,V} = Dict{K,V}()
empty_dict_for(::Type{Tuple{K,V}}) where {K,V} = Dict{K,V}()

# Widens the types of the keys and the values as the entries need.
function insert_rest!(d::Dict{K,V}, entries, state) where {K,V}
    while true
        next = iterate(entries, state)
        next === nothing && return d
        key, value = next[1]
        state = next[2]
        if !(key isa K && value isa V)
            wider = Dict{widened_type(K, typeof(key)),widened_type(V, typeof(value))}(d)
            return insert_rest!(setindex!(wider, value, key), entries, state)
        end
        d[key] = value
    end
end

convert(::Type{T}, d::AbstractDict) where {T<:Dict} = d isa T ? d : T(d)::T
