# Hashes, which agree with `isequal`: equal numbers of different types hash alike, and so do equal arrays.
export hash

@inline function mix(bits::UInt64)
    key = xor(bits, 0x2d358dccaa6c78a5)
    return xor(key * 0x9e3779b97f4a7c15, Core.multiply_high(key, 0x9e3779b97f4a7c15))
end

@inline hash(x) = hash(x, 0x0000000000000000)
@inline hash(x, seed::UInt64) = identity_hash(x, seed)
@inline hash(x::Union{BitInteger,Bool}, seed::UInt64) = mix(Core.cast(UInt64, x) + 0xd6e8feb86659fd93 * seed)
hash(c::Char, seed::UInt64) = hash(Core.reinterpret(UInt32, c), ~seed)
hash(name::Symbol, seed::UInt64) =
    ccall(:bytes_hash, UInt64, (Bytes, Int, UInt64), Core.string_bytes(name), Core.string_length(name), ~seed)
hash(s::AbstractString, seed::UInt64) =
    ccall(:bytes_hash, UInt64, (Bytes, Int, UInt64), pointer(s), ncodeunits(s), seed)
@inline hash(t::Tuple, seed::UInt64) = fold_tuple(hash_next, seed + 0x01, t)
hash(p::Pair, seed::UInt64) = hash(p.second, hash(p.first, seed))
hash(index::CartesianIndex, seed::UInt64) = hash(index.I, ~seed)
hash(a::AbstractArray, seed::UInt64) = fold_iterator(identity, hash_next, hash(size(a), seed), a)
@inline hash_next(seed::UInt64, x) = hash(x, seed) % UInt64

hash(collection::Union{AbstractSet,AbstractDict}, seed::UInt64) =
    hash(fold_iterator(hash, xor, UInt64(length(collection)), collection), seed)

hash(x::Float32, seed::UInt64) = hash(Float64(x), seed)

function hash(x::Float64, seed::UInt64)
    if isinteger(x) && x !== -0.0
        fits_integer(Int, x) && return hash(Core.cast(Int, x), seed)
        fits_integer(UInt64, x) && return hash(Core.cast(UInt64, x), seed)
    end
    return hash(Core.reinterpret(UInt64, isnan(x) ? NaN : x), seed)
end

# Agrees with `===`. Small immutable structs are taken field by field, so that they need not be boxed.
identity_hash(x::Union{BitOrdered,String,Symbol}, seed::UInt64) = hash(x, seed)
identity_hash(x::Union{Type,Module}, seed::UInt64) = hash(objectid(x), seed)

@inline function identity_hash(x::T, seed::UInt64) where {T}
    count = Core.field_count(x)
    (Core.is_mutable(T) || count == 0 || count > 8) && return hash(objectid(x), seed)
    return fields_hash(x, Val{count}(), seed)
end

fields_hash(x, ::Val{0}, seed::UInt64) = seed

@inline function fields_hash(x, ::Val{i}, seed::UInt64) where {i}
    rest = fields_hash(x, Val{i - 1}(), seed)
    return Core.field_defined(x, i) ? identity_hash(Core.getfield(x, i), rest)::UInt64 : rest
end
