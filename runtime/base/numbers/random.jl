# Random numbers: xoshiro256++, with a state for each thread.
export rand, randn

@inline function random_bits()
    state = Core.cast(Ptr{UInt64}, Core.random_state())
    a, b = Core.load(state, 1), Core.load(state, 2)
    c, d = xor(Core.load(state, 3), a), Core.load(state, 4)
    result = bitrotate(a + d, 23) + a
    d = xor(d, b)
    Core.store(state, 1, xor(a, d))
    Core.store(state, 2, xor(b, c))
    Core.store(state, 3, xor(c, b << 17))
    Core.store(state, 4, bitrotate(d, 45))
    return result
end

function seed_task(seed::UInt64)
    state = Core.cast(Ptr{UInt64}, Core.random_state())
    for i in 1:4
        Core.store(state, i, split_mix(seed, i))
    end
    return nothing
end

# Uniform in 0:count-1. The few draws that would favour some results are drawn again.
@inline function random_below(count::UInt64)
    bits = random_bits()
    if bits * count < count
        while bits * count < -count % count
            bits = random_bits()
        end
    end
    return Core.multiply_high(bits, count)
end

random_index(count::Int) =
    count > 0 ? random_below(count % UInt64) % Int + 1 : throw_argument("collection must be non-empty")

unit_float(::Type{Float64}, bits::UInt64) = Float64((bits >> 11) % Int) * 1.1102230246251565e-16
unit_float(::Type{Float32}, bits::UInt64) = Float32((bits >> 40) % Int32) * 5.9604645f-8

rand() = rand(Float64)
rand(::Type{F}) where {F<:BitFloat} = unit_float(F, random_bits())
rand(::Type{T}) where {T<:Number} = T <: Complex ? T(rand(real(T)), rand(real(T))) : throw(MethodError(rand, (T,)))
rand(::Type{Bool}) = random_bits() % Int < 0
rand(::Type{T}) where {T<:BitInteger} = random_bits() % T
rand(values::Union{AbstractArray,Tuple}) = values[random_index(length(values))]
rand(values::Union{AbstractString,AbstractSet,AbstractDict}) = rand(collect(values))

function rand(range::UnitRange{T}) where {T<:BitInteger}
    isempty(range) && throw_argument("collection must be non-empty")
    count = last(range) % UInt64 - first(range) % UInt64 + 1
    return first(range) + (count == 0 ? random_bits() : random_below(count)) % T
end

function fill_by!(draw, array::AbstractArray)
    for i in 1:length(array)
        @inbounds array[i] = draw()
    end
    return array
end

# SplitMix64. Each number depends only on its position, so that many can be made at once.
@inline function split_mix(seed::UInt64, position::Int)
    bits = seed + (position % UInt64) * 0x9e3779b97f4a7c15
    bits = xor(bits, bits >> 30) * 0xbf58476d1ce4e5b9
    bits = xor(bits, bits >> 27) * 0x94d049bb133111eb
    return xor(bits, bits >> 31)
end

function fill_uniform!(array::Array{F}) where {F<:BitFloat}
    seed = random_bits()
    data = array.data
    for i in 1:length(array)
        Core.store(data, i, unit_float(F, split_mix(seed, i)))
    end
    return array
end

rand(count::Integer, dims::Integer...) = fill_uniform!(Array{Float64}(undef, count, dims...))
rand(::Type{T}, count::Integer, dims::Integer...) where {T} =
    T <: BitFloat ? fill_uniform!(Array{T}(undef, count, dims...)) :
    fill_by!(() -> rand(T), Array{T}(undef, count, dims...))
rand(values::Union{AbstractArray,Tuple}, count::Integer, dims::Integer...) =
    fill_by!(() -> rand(values), Array{eltype(values)}(undef, count, dims...))
rand(values::Union{AbstractString,AbstractSet,AbstractDict}, count::Integer, dims::Integer...) =
    rand(collect(values), count, dims...)
rand(source, dims::Dims) = rand(source, dims...)

# Marsaglia's polar method.
function randn()
    while true
        x, y = 2.0 * rand() - 1.0, 2.0 * rand() - 1.0
        square = x * x + y * y
        0.0 < square < 1.0 && return x * sqrt(-2.0 * log(square) / square)
    end
end

randn(count::Integer, dims::Integer...) = fill_by!(randn, Array{Float64}(undef, count, dims...))
randn(::Type{T}) where {T<:Number} = T <: Complex ? T(randn() / sqrt(2), randn() / sqrt(2)) : T(randn())
randn(::Type{T}, count::Integer, dims::Integer...) where {T} = fill_by!(() -> randn(T), Array{T}(undef, count, dims...))
randn(::Type{T}, dims::Dims) where {T} = randn(T, dims...)
randn(dims::Dims) = randn(dims...)
