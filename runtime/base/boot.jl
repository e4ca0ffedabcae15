# The types that the rest of the library names in its signatures.
export Int, UInt, Val, Pair, NTuple, Exception, IO, AbstractArray, AbstractVector, AbstractMatrix, DenseArray,
       AbstractDict, AbstractSet, AbstractRange, AbstractUnitRange, OrdinalRange, Colon, Dims

const Int = Int64
const UInt = UInt64
const NTuple = Tuple{Vararg{T,N}} where {N,T}
const Dims = Tuple{Vararg{Int,N}} where {N}

const BitSigned = Union{Int8,Int16,Int32,Int64}
const BitUnsigned = Union{UInt8,UInt16,UInt32,UInt64}
const BitInteger = Union{BitSigned,BitUnsigned}
const BitFloat = Union{Float32,Float64}
const BitNumber = Union{BitInteger,BitFloat}
const BitOrdered = Union{BitNumber,Bool,Char}
const Bytes = Ptr{UInt8}

abstract type Exception end
abstract type IO end
abstract type AbstractDict{K,V} end
abstract type AbstractSet{T} end
abstract type AbstractArray{T,N} end
abstract type DenseArray{T,N} <: AbstractArray{T,N} end
abstract type AbstractRange{T} <: AbstractArray{T,1} end
abstract type OrdinalRange{T,S} <: AbstractRange{T} end
abstract type AbstractUnitRange{T} <: OrdinalRange{T,T} end

const AbstractVector = AbstractArray{T,1} where {T}
const AbstractMatrix = AbstractArray{T,2} where {T}
const DenseVector = DenseArray{T,1} where {T}

struct Val{x} end

struct Pair{A,B}
    first::A
    second::B
end

# The default of an optional argument for which `nothing` is a value like any other.
struct Absent end
const absent = Absent()

function (:) end
const Colon = Core.typeof(:)
(::Type{Colon})() = (:)
