# IdDict: a dictionary whose keys are compared with `===`.
export IdDict

# A key that equals only what is `===` to it.
struct Identity{K}
    key::K
end

hash(wrapper::Identity, seed::UInt64) = mix(objectid(wrapper.key) + seed)
isequal(a::Identity, b::Identity) = a.key === b.key

struct IdDict{K,V} <: AbstractDict{K,V}
    table::Dict{Identity{K},V}
    IdDict{K,V}() where {K,V} = new{K,V}(Dict{Identity{K},V}())
end

IdDict() = IdDict{Any,Any}()
IdDict(entries::Pair{K,V}...) where {K,V} = insert_all!(IdDict{K,V}(), entries)
length(d::IdDict) = length(d.table)
get(d::IdDict{K}, key, default) where {K} = key isa K ? get(d.table, Identity{K}(key), default) : default
setindex!(d::IdDict{K}, value, key) where {K} = (d.table[Identity{K}(key::K)] = value; d)
delete!(d::IdDict{K}, key) where {K} = (key isa K && delete!(d.table, Identity{K}(key)); d)
empty!(d::IdDict) = (empty!(d.table); d)
empty(d::IdDict, K::Type, V::Type) = IdDict{K,V}()

function iterate(d::IdDict{K,V}, state...) where {K,V}
    next = iterate(d.table, state...)
    return next === nothing ? nothing : (Pair{K,V}(next[1].first.key, next[1].second), next[2])
end
