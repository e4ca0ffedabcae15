# Pointers, references, and the arguments of `ccall`.
export Cvoid, Cchar, Cuchar, Cshort, Cushort, Cint, Cuint, Clong, Culong, Clonglong, Culonglong, Csize_t,
       Cssize_t, Cptrdiff_t, Cintmax_t, Cuintmax_t, Cwchar_t, Cfloat, Cdouble, C_NULL, unsafe_load, unsafe_store!,
       unsafe_string, unsafe_wrap, unsafe_copyto!

const Cvoid = Nothing
const Cchar = Int8
const Cuchar = UInt8
const Cshort = Int16
const Cushort = UInt16
const Cint = Int32
const Cuint = UInt32
const Cwchar_t = Int32
const Clong = Int64
const Culong = UInt64
const Clonglong = Int64
const Culonglong = UInt64
const Cintmax_t = Int64
const Cuintmax_t = UInt64
const Csize_t = UInt64
const Cssize_t = Int64
const Cptrdiff_t = Int64
const Cfloat = Float32
const Cdouble = Float64
const C_NULL = Core.cast(Ptr{Nothing}, 0)

const Address = Union{Ptr,Cstring}

Ptr{T}(x::Union{Int,UInt,Address}) where {T} = Core.cast(Ptr{T}, x)
Cstring(p::Ptr) = Core.cast(Cstring, p)
convert(::Type{Ptr{T}}, x::Union{Int,UInt,Address}) where {T} = Core.cast(Ptr{T}, x)
convert(::Type{Cstring}, p::Ptr) = Cstring(p)
convert(::Type{T}, p::Ptr) where {T<:Integer} = T(p)
eltype(::Type{Ptr{T}}) where {T} = T
pointer(s::Cstring) = Core.cast(Ptr{Cchar}, s)
pointer(a::Array, i::Integer = 1) = cell(a.data, Int(i))
==(a::Address, b::Address) = Core.cast(UInt, a) == Core.cast(UInt, b)
isless(a::Ptr, b::Ptr) = UInt(a) < UInt(b)
hash(p::Address, seed::UInt64) = hash(Core.cast(UInt, p), seed)
+(p::Ptr, bytes::Integer) = Core.offset(p, bytes % Int)
-(p::Ptr, bytes::Integer) = Core.offset(p, -(bytes % Int))
-(a::Ptr, b::Ptr) = UInt(a) - UInt(b)

unsafe_load(p::Ptr, i::Integer = 1) = Core.load(p, Int(i))
unsafe_store!(p::Ptr{T}, value, i::Integer = 1) where {T} = (Core.store(p, Int(i), convert(T, value)::T); p)
unsafe_copyto!(to::Ptr{T}, from::Ptr{T}, count::Integer) where {T} = (move_cells(to, from, Int(count)); to)
unsafe_copyto!(to::Array, start::Integer, from::Array, source::Integer, count::Integer) =
    copyto!(to, start, from, source, count)
unsafe_string(p::Address) = unsafe_string(p, p == C_NULL ? 0 : ccall(:strlen, Int, (Bytes,), p))

function unsafe_string(p::Address, count::Integer)
    p == C_NULL && throw_argument("cannot convert NULL to string")
    return string_of(Core.cast(Bytes, p), element_number(count))
end

function unsafe_wrap(::Type{<:Array}, p::Ptr{T}, extents::Union{Integer,Tuple}) where {T}
    dims = to_dims(Tuple(extents))
    return Array{T,length(dims)}(p, element_count(dims), dims)
end

mutable struct RefValue{T} <: Ref{T}
    x::T
    RefValue{T}() where {T} = new{T}()
    RefValue{T}(x) where {T} = new{T}(x)
end

RefValue(x::T) where {T} = RefValue{T}(x)
Ref(x) = RefValue(x)
Ref{T}() where {T} = RefValue{T}()
Ref{T}(x) where {T} = RefValue{T}(x)
convert(::Type{Ref{T}}, x) where {T} = x isa Ref{T} ? x : RefValue{T}(x)
getindex(ref::RefValue) = Core.getfield(ref, :x)
setindex!(ref::RefValue, value) = (ref.x = value; ref)
isassigned(ref::RefValue) = isdefined(ref, :x)
eltype(::Type{<:RefValue{T}}) where {T} = T

# The primitive that is passed for an argument of `ccall` with the declared type.
@inline c_argument(::Type{T}, x) where {T} = x isa T ? x : convert(T, x)::T
@inline c_argument(::Type{Ptr{T}}, x) where {T} = Core.cast(Ptr{T}, address_for(T, x))
c_argument(::Type{Ref{T}}, x) where {T} = c_argument(Ptr{T}, x isa Union{Ref,Array} ? x : RefValue{T}(x))
c_argument(::Type{Cstring}, x) =
    Core.cast(Cstring, x isa Union{AbstractString,Symbol} ? c_string(x) : address_for(Cchar, x))

function c_string(text::Union{AbstractString,Symbol})
    s = String(text)
    if ccall(:strlen, Int, (Bytes,), pointer(s)) != ncodeunits(s)
        throw_argument("embedded NULs are not allowed in C strings: $(repr(s))")
    end
    return pointer(s)
end

address_for(::Type, p::Union{Address,Int,UInt}) = p

function address_for(::Type{T}, x) where {T}
    if x isa Union{AbstractString,Symbol} && T <: Union{UInt8,Int8,Nothing}
        return x isa Symbol ? Core.string_bytes(x) : pointer(x)
    elseif x isa Array{<:AbstractString} && T <: Address
        return push!(map(c_string, vec(x)), C_NULL).data
    elseif x isa Union{Array,RefValue} &&
        (T === Nothing || T === eltype(x) || sizeof(T) == sizeof(eltype(x)) == 1)
        isbitstype(eltype(x)) || eltype(x) <: Address || throw_left_out("passing a $(typeof(x)) to C")
        return x isa Array ? x.data : Core.address(x)
    end
    throw(MethodError(convert, (Ptr{T}, x)))
end
