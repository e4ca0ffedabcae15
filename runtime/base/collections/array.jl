# Arrays that own their elements: making them, reaching an element, and copying in bulk.
export Array, Vector, Matrix, VecOrMat, BitArray, BitVector, BitMatrix, undef, UndefInitializer, zeros, ones,
       fill, fill!, trues, falses, similar, copy, copy!, copyto!, reshape, vec, isassigned

# `capacity` counts the cells from `data` on, and `front` the spare ones before it. A vector's size is its
# `length`, so its `dims` are not kept up to date.
mutable struct Array{T,N} <: DenseArray{T,N}
    data::Ptr{T}
    length::Int
    capacity::Int
    front::Int
    dims::NTuple{N,Int}
    Array{T,N}(data::Ptr{T}, count::Int, dims::Tuple) where {T,N} = new{T,N}(data, count, count, 0, dims)
end

# The same under the name that `trues` and `falses` give it, with a byte for each element.
mutable struct BitArray{N} <: DenseArray{Bool,N}
    data::Ptr{Bool}
    length::Int
    capacity::Int
    front::Int
    dims::NTuple{N,Int}
    BitArray{N}(data::Ptr{Bool}, count::Int, dims::Tuple) where {N} = new{N}(data, count, count, 0, dims)
end

const Vector = Array{T,1} where {T}
const Matrix = Array{T,2} where {T}
const VecOrMat = Union{Vector{T},Matrix{T}} where {T}
const BitVector = BitArray{1}
const BitMatrix = BitArray{2}

struct UndefInitializer end
const undef = UndefInitializer()

@inline new_vector(::Type{T}, count::Int) where {T} =
    Core.new(Array{T,1}, Core.allocate(T, count, Array{T,1}), count, count, 0, (count,))

# No cell is ever reached through its pointer, which only has to be other than null.
@inline empty_vector(::Type{T}) where {T} = Core.new(Array{T,1}, Core.cast(Ptr{T}, 16), 0, 0, 0, (0,))

function element_count(dims::Tuple)
    count = 1
    for extent in dims
        (extent < 0 || product_overflows(count, extent)) && throw_argument("invalid Array dimensions")
        count *= extent
    end
    return count
end

new_array(::Type{T}, dims::Tuple{Int}) where {T} = new_vector(T, dims[1])

function new_array(::Type{T}, dims::NTuple{N,Int}) where {T,N}
    count = element_count(dims)
    return Array{T,N}(Core.allocate(T, count, Array{T,N}), count, dims)
end

as_bits(a::Array{Bool,N}) where {N} = BitArray{N}(a.data, a.length, size(a))
as_bits(a) = a

# An extent is a count or an axis.
extent(count::Integer) = Int(count)
extent(axis::OneTo) = length(axis)
const Extent = Union{Integer,OneTo}
const Extents = Tuple{Vararg{Extent}}
to_dims(extents::Tuple) = map(extent, extents)

Array{T,1}() where {T} = empty_vector(T)
Array{T,1}(::UndefInitializer, count::Int) where {T} = new_vector(T, count)
Array{T,N}(::UndefInitializer, dims::Integer...) where {T,N} = Array{T,N}(undef, dims)
Array{T,N}(::UndefInitializer, dims::Tuple) where {T,N} = new_array(T, to_dims(dims))::Array{T,N}
Array{T,N}(::Nothing, dims...) where {T,N} = fill!(Array{T,N}(undef, dims...), nothing)
Array{T}(::UndefInitializer, dims::Integer...) where {T} = new_array(T, to_dims(dims))
Array{T}(::UndefInitializer, dims::Tuple) where {T} = new_array(T, to_dims(dims))
Vector() = empty_vector(Any)
Vector(::UndefInitializer, count::Integer) = Vector{Any}(undef, count)
Matrix(::UndefInitializer, rows::Integer, columns::Integer) = Matrix{Any}(undef, rows, columns)
BitArray{1}() = falses(0)
BitArray{N}(::UndefInitializer, dims...) where {N} = falses(dims...)::BitArray{N}
BitArray(::UndefInitializer, dims...) = falses(dims...)

Array{T,N}(a::AbstractArray{S,N}) where {T,N,S} = copyto!(new_array(T, size(a)), a)
Array{T}(a::AbstractArray) where {T} = copyto!(new_array(T, size(a)), a)
Array(a::AbstractArray{T}) where {T} = Array{T}(a)
Vector(a::AbstractVector) = Array(a)
Matrix(a::AbstractMatrix) = Array(a)
BitArray(iterable) = as_bits(collect(Bool, iterable))
BitArray{N}(iterable) where {N} = BitArray(iterable)::BitArray{N}

convert(::Type{T}, a::AbstractArray) where {T<:DenseArray} = a isa T ? a : T(a)::T

function promote_rule(::Type{Array{A,N}}, ::Type{Array{B,N}}) where {A,B,N}
    T = promote_type(A, B)
    return T === A || T === B ? Array{T,N} : Core.type_join(Array{A,N}, Array{B,N})
end

length(a::DenseArray) = Core.getfield(a, :length)
lastindex(a::DenseArray) = Core.getfield(a, :length)
isempty(a::DenseArray) = Core.equal(a.length, 0)
size(a::DenseArray) = a.dims
size(a::DenseVector) = (a.length,)
sizeof(a::Array{T}) where {T} = a.length * Core.cell_size(T)

is_outside(i::Int, count::Int) =
    Core.less_or_equal(Core.cast(UInt64, count), Core.cast(UInt64, Core.subtract(i, 1)))

@inline function getindex(a::DenseArray, i::Int)
    Core.checks_bounds() && is_outside(i, a.length) && throw_bounds(a, (i,))
    return Core.load(a.data, i)
end

@inline function setindex!(a::DenseArray{T}, value, i::Int) where {T}
    element = value isa T ? value : convert(T, value)::T
    Core.checks_bounds() && is_outside(i, a.length) && throw_bounds(a, (i,))
    Core.store(a.data, i, element)
    return a
end

@inline function cell_index(a::DenseArray{T,2}, i::Int, j::Int) where {T}
    dims = a.dims
    Core.checks_bounds() && is_outside(i, dims[1]) | is_outside(j, dims[2]) && throw_bounds(a, (i, j))
    return i + (j - 1) * dims[1]
end

@inline function cell_index(a::DenseArray{T,3}, i::Int, j::Int, k::Int) where {T}
    dims = a.dims
    if Core.checks_bounds() && is_outside(i, dims[1]) | is_outside(j, dims[2]) | is_outside(k, dims[3])
        throw_bounds(a, (i, j, k))
    end
    return i + ((j - 1) + (k - 1) * dims[2]) * dims[1]
end

@inline getindex(a::DenseArray{T,2}, i::Int, j::Int) where {T} = Core.load(a.data, cell_index(a, i, j))
@inline getindex(a::DenseArray{T,3}, i::Int, j::Int, k::Int) where {T} =
    Core.load(a.data, cell_index(a, i, j, k))

@inline function setindex!(a::DenseArray{T,2}, value, i::Int, j::Int) where {T}
    element = value isa T ? value : convert(T, value)::T
    Core.store(a.data, cell_index(a, i, j), element)
    return a
end

@inline function setindex!(a::DenseArray{T,3}, value, i::Int, j::Int, k::Int) where {T}
    element = value isa T ? value : convert(T, value)::T
    Core.store(a.data, cell_index(a, i, j, k), element)
    return a
end

@inline iterate(a::DenseArray) = Core.less(0, a.length) ? (Core.load(a.data, 1), 2) : nothing
@inline iterate(a::DenseArray, i::Int) =
    is_outside(i, a.length) ? nothing : (Core.load(a.data, i), Core.add(i, 1))

isassigned(a::DenseArray, i::Integer) = 1 <= i <= a.length && Core.cell_defined(a.data, Int(i))
isassigned(a::DenseArray, i::Integer, rest::Integer...) =
    checkbounds(Bool, a, i, rest...) && isassigned(a, linear_index(size(a), (i, rest...)))
isassigned(a::AbstractArray, indices::Integer...) = checkbounds(Bool, a, indices...)

cell(data::Ptr{T}, i::Int) where {T} =
    Core.offset(data, Core.multiply(Core.subtract(i, 1), Core.cell_size(T)))

move_cells(to::Ptr{T}, from::Ptr{T}, count::Int) where {T} =
    ccall(:memmove, Nothing, (Ptr{T}, Ptr{T}, Int), to, from, count * Core.cell_size(T))

zero_cells(data::Ptr{T}, count::Int) where {T} =
    ccall(:memset, Nothing, (Ptr{T}, Int, Int), data, 0, count * Core.cell_size(T))

# Lets the collector have what cells that are no longer in use refer to.
@inline forget_cells(data::Ptr{T}, count::Int) where {T} = Core.is_bits(T) ? nothing : zero_cells(data, count)

similar(::Type{A}, dims::Tuple) where {A<:AbstractArray} = A(undef, to_dims(dims))
similar(::Type{A}, dims::Extent...) where {A<:AbstractArray} = similar(A, dims)
similar(a::AbstractArray{T}) where {T} = similar(a, T, size(a))
similar(a::AbstractArray, ::Type{T}) where {T} = similar(a, T, size(a))
similar(a::AbstractArray{T}, dims::Tuple) where {T} = similar(a, T, to_dims(dims))
similar(a::AbstractArray{T}, count::Extent, dims::Extent...) where {T} =
    similar(a, T, to_dims((count, dims...)))
similar(a::AbstractArray, ::Type{T}, count::Extent, dims::Extent...) where {T} =
    similar(a, T, to_dims((count, dims...)))
similar(a::AbstractArray, ::Type{T}, dims::Tuple) where {T} =
    a isa BitArray ? as_bits(new_array(T, to_dims(dims))) : new_array(T, to_dims(dims))

function fill!(a::DenseArray{T}, value) where {T}
    element = convert(T, value)::T
    data = a.data
    for i in 1:a.length
        Core.store(data, i, element)
    end
    return a
end

function zeros(::Type{T}, dims::Extents) where {T}
    a = new_array(T, to_dims(dims))
    T <: Union{BitNumber,Bool} && Core.is_bits(T) || return fill!(a, zero(T))
    zero_cells(a.data, a.length)
    return a
end

fill(value, dims::Extents) = fill!(new_array(typeof(value), to_dims(dims)), value)
fill(value, dims::Extent...) = fill(value, dims)
zeros(::Type{T}, dims::Extent...) where {T} = zeros(T, dims)
zeros(dims::Extents) = zeros(Float64, dims)
zeros(dims::Extent...) = zeros(Float64, dims)
ones(::Type{T}, dims::Extents) where {T} = fill!(new_array(T, to_dims(dims)), one(T))
ones(::Type{T}, dims::Extent...) where {T} = ones(T, dims)
ones(dims::Extents) = ones(Float64, dims)
ones(dims::Extent...) = ones(Float64, dims)
falses(dims...) = as_bits(zeros(Bool, dims...))
trues(dims...) = as_bits(ones(Bool, dims...))

@inline function store_each!(data::Ptr{T}, i::Int, values::Tuple) where {T}
    values === () && return nothing
    Core.store(data, i, convert(T, values[1])::T)
    return store_each!(data, i + 1, tail(values))
end

function store_each!(data::Ptr{T}, start::Int, values::LongTuple) where {T}
    for i in 1:length(values)
        Core.store(data, start + i - 1, convert(T, values[i])::T)
    end
end

@inline function vector_of(::Type{T}, values::Tuple) where {T}
    a = new_vector(T, length(values))
    store_each!(a.data, 1, values)
    return a
end

vect() = empty_vector(Any)
@inline vect(values...) = vector_of(promoted_type(values), values)
getindex(::Type{T}) where {T} = empty_vector(T)
@inline getindex(::Type{T}, values...) where {T} = vector_of(T, values)

function copy(a::DenseArray)
    result = similar(a)
    move_cells(result.data, a.data, a.length)
    return result
end

copy(a::AbstractArray) = copyto!(similar(a), a)
copy!(to::AbstractVector, from::AbstractVector) = copyto!(resize!(to, length(from)), from)
copy!(to::AbstractArray, from::AbstractArray) = (check_same_size(to, from); copyto!(to, from))
copy!(to::Union{AbstractDict,AbstractSet}, from) = to === from ? to : foldl(push!, from; init = empty!(to))
copyto!(to::AbstractArray, from) = copyto!(to, 1, from)
copyto!(to::AbstractArray, start::Integer, from) = copyto!(to, start, collect(from))
copyto!(to::AbstractArray, start::Integer, from::AbstractArray) = copyto!(to, start, from, 1, length(from))
copyto!(to::AbstractArray, start::Integer, from::AbstractArray, source::Integer) =
    copyto!(to, start, from, source, length(from) - source + 1)

function copyto!(to::AbstractArray, start::Integer, from::AbstractArray, source::Integer, count::Integer)
    count == 0 && return to
    count < 0 && throw_argument("tried to copy n=$count elements, but n should be non-negative")
    start >= 1 && count <= length(to) - start + 1 || throw_bounds(to, start:start+count-1)
    source >= 1 && count <= length(from) - source + 1 || throw_bounds(from, source:source+count-1)
    copy_elements!(to, Int(start), from, Int(source), Int(count))
    return to
end

copy_elements!(to::DenseArray{T}, start::Int, from::DenseArray{T}, source::Int, count::Int) where {T} =
    move_cells(cell(to.data, start), cell(from.data, source), count)

function copy_elements!(to::AbstractArray, start::Int, from::AbstractArray, source::Int, count::Int)
    elements = unaliased(to, from)
    for i in 0:count-1
        to[start+i] = elements[source+i]
    end
end

function copy_deeply(a::DenseArray{T}, copies) where {T}
    haskey(copies, a) && return copies[a]::typeof(a)
    result = copy(a)
    copies[a] = result
    Core.is_bits(T) && return result
    for i in 1:a.length
        isassigned(a, i) && (result[i] = copy_deeply(a[i], copies))
    end
    return result
end

reshape(a::AbstractArray, dims::Union{Extent,Colon}...) = reshape(a, dims)
reshape(a::AbstractRange, dims::Tuple) = reshape(collect(a), dims)
reshape(a::AbstractArray, dims::Tuple) = throw_left_out("reshaping a $(nameof(typeof(a)))")

function reshape(a::DenseArray{T}, wanted::Tuple) where {T}
    known = element_count(map(d -> d isa Colon ? 1 : extent(d), wanted))
    dims = map(d -> d isa Colon ? div(a.length, max(known, 1)) : extent(d), wanted)
    if element_count(dims) != a.length
        throw(DimensionMismatch("new dimensions $dims must be consistent with array length $(a.length)"))
    end
    result = Array{T,length(dims)}(a.data, a.length, dims)
    return a isa BitArray ? as_bits(result) : result
end

vec(a::AbstractVector) = a
vec(a::AbstractArray) = reshape(a, length(a))
