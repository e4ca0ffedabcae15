# What any dictionary can do, given `get`, `setindex!`, `delete!`, `length` and `iterate`.
export merge, merge!, mergewith, mergewith!

eltype(D::Type{<:AbstractDict{K,V}}) where {K,V} = D isa DataType ? Pair{K,V} : Pair
keytype(::Type{<:AbstractDict{K,V}}) where {K,V} = K
valtype(::Type{<:AbstractDict{K,V}}) where {K,V} = V
keytype(d::AbstractDict) = keytype(typeof(d))
valtype(d::AbstractDict) = valtype(typeof(d))
isempty(d::AbstractDict) = length(d) == 0
pairs(d::AbstractDict) = d
empty(d::AbstractDict{K,V}) where {K,V} = empty(d, K, V)
empty(d::AbstractDict, ::Type{K}, ::Type{V}) where {K,V} = Dict{K,V}()
copy(d::AbstractDict) = insert_all!(empty(d), d)

haskey(d::AbstractDict, key) = get(d, key, absent) !== absent
getindex(d::AbstractDict, key) = (value = get(d, key, absent); value isa Absent ? throw_key(key) : value)
getindex(d::AbstractDict, a, b, rest...) = d[(a, b, rest...)]
setindex!(d::AbstractDict, value, a, b, rest...) = setindex!(d, value, (a, b, rest...))
get(make::Union{Function,Type}, d::AbstractDict, key) =
    (value = get(d, key, absent); value isa Absent ? make() : value)
get!(d::AbstractDict, key, default) = get!(() -> default, d, key)
get!(make::Union{Function,Type}, d::AbstractDict, key) = (haskey(d, key) || (d[key] = make()); d[key])
push!(d::AbstractDict, entry::Pair) = (d[entry.first] = entry.second; d)
pop!(d::AbstractDict, key) = (value = d[key]; delete!(d, key); value)
pop!(d::AbstractDict, key, default) = haskey(d, key) ? pop!(d, key) : default

has_entry(same, d::AbstractDict, entry::Pair) =
    (value = get(d, entry.first, absent); value !== absent && same(value, entry.second))
(in)(entry::Pair, d::AbstractDict) = has_entry(==, d, entry)
(in)(x, d::AbstractDict) =
    error("a dictionary holds pairs: look for `key => value`, or in its `keys` or `values`")
same_entries(same, a::AbstractDict, b::AbstractDict) =
    length(a) == length(b) && all(entry -> has_entry(same, b, entry), a)
==(a::AbstractDict, b::AbstractDict) = same_entries(==, a, b)
isequal(a::AbstractDict, b::AbstractDict) = same_entries(isequal, a, b)

filter(keep, d::AbstractDict) = insert_all!(empty(d), Filter(keep, d))
filter!(keep, d::AbstractDict) = foldl(delete!, [entry.first for entry in d if !keep(entry)]; init = d)

merged_dict(dicts::Tuple) = Dict{promoted_type(keytype, dicts),promoted_type(valtype, dicts)}(dicts[1])
merge!(d::AbstractDict, others::AbstractDict...) = fold_tuple(insert_all!, d, others)
merge(d::AbstractDict, others::AbstractDict...) = merge!(merged_dict((d, others...)), others...)
mergewith(combine, d::AbstractDict, others::AbstractDict...) =
    mergewith!(combine, merged_dict((d, others...)), others...)
mergewith(combine) = (dicts...) -> mergewith(combine, dicts...)
mergewith!(combine) = (dicts...) -> mergewith!(combine, dicts...)
merge(combine::Function, d::AbstractDict, others::AbstractDict...) = mergewith(combine, d, others...)
merge!(combine::Function, d::AbstractDict, others::AbstractDict...) = mergewith!(combine, d, others...)

function mergewith!(combine, d::AbstractDict, others::AbstractDict...)
    for other in others, (key, value) in other
        d[key] = haskey(d, key) ? combine(d[key], value) : value
    end
    return d
end

struct KeySet{K,D} <: AbstractSet{K}
    dict::D
end

struct ValueIterator{D}
    dict::D
end

keys(d::AbstractDict{K}) where {K} = KeySet{K,typeof(d)}(d)
values(d::AbstractDict) = ValueIterator(d)
length(part::Union{KeySet,ValueIterator}) = length(part.dict)
eltype(::Type{ValueIterator{D}}) where {D} = valtype(D)
(in)(key, keys::KeySet) = haskey(keys.dict, key)
sort(part::Union{KeySet,ValueIterator}; options...) = sort!(collect(part); options...)

@inline function iterate(part::Union{KeySet,ValueIterator}, state...)
    next = iterate(part.dict, state...)
    return next === nothing ? nothing : (part isa KeySet ? next[1].first : next[1].second, next[2])
end

function map!(f, part::ValueIterator)
    for (key, value) in part.dict
        part.dict[key] = f(value)
    end
    return part
end
