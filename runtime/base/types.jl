# Questions about types and fields.
export typeof, isa, <:, >:, ===, !==, ≡, ≢, typeassert, typejoin, supertype, isconcretetype, isbitstype,
       isbits, ismutable, getfield, setfield!, getproperty, setproperty!, nfields, fieldnames, fieldname,
       fieldcount, fieldtype, fieldtypes, propertynames, hasfield, hasproperty, isdefined, nameof, applicable,
       objectid, sizeof, deepcopy, isabstracttype, invokelatest

typeof(x) = Core.typeof(x)
(isa)(x, T) = Core.isa(x, T)
(<:)(A, B) = Core.subtype(A, B)
(>:)(A, B) = Core.subtype(B, A)
===(a, b) = Core.identical(a, b)
!==(a, b) = Core.bit_not(Core.identical(a, b))
const ≡ = (===)
const ≢ = (!==)

typeassert(x, T) = Core.typeassert(x, T)
typejoin(A::Type, B::Type) = Core.type_join(A, B)
supertype(T::Type) = Core.supertype(T)
isconcretetype(T::Type) = Core.is_concrete(T)
isabstracttype(T::Type) = ccall(:type_is_abstract, Bool, (Any,), T)
isbitstype(T::Type) = Core.is_bits(T)
isbits(x) = Core.is_bits(typeof(x))
ismutable(x) = Core.is_mutable(typeof(x))
applicable(f) = Core.applicable(f)
applicable(f, a) = Core.applicable(f, a)
applicable(f, a, b) = Core.applicable(f, a, b)
applicable(f, a, b, c) = Core.applicable(f, a, b, c)
objectid(x) = Core.identity_hash(x)
sizeof(::Type{T}) where {T} = Core.cell_size(T)
sizeof(x) = Core.cell_size(typeof(x))
nameof(T::Type) = Core.type_name(T)
nameof(f::Function) = Core.type_name(typeof(f))

getfield(x, field::Union{Symbol,Int}) = Core.getfield(x, field)
setfield!(x, field::Union{Symbol,Int}, value) = (Core.setfield(x, field, value); value)
getproperty(x, field::Symbol) = Core.getfield(x, field)
setproperty!(x, field::Symbol, value) = setfield!(x, field, convert(fieldtype(typeof(x), field), value))
isdefined(x, field::Union{Symbol,Int}) = Core.field_defined(x, field)
nfields(x) = Core.field_count(x)
fieldnames(T::Type) = Core.field_names(T)
fieldname(T::Type, i::Integer) = fieldnames(T)[i]
fieldcount(T::Type) = length(T <: Tuple ? Core.type_parameters(T) : fieldnames(T))
fieldtype(T::Type, field::Union{Symbol,Int}) = Core.field_type(T, field)
fieldtypes(T::Type) = ntuple(i -> fieldtype(T, i), fieldcount(T))
propertynames(x) = fieldnames(typeof(x))
hasfield(T::Type, name::Symbol) = name in fieldnames(T)
hasproperty(x, name::Symbol) = name in propertynames(x)

invokelatest(f, arguments...; keywords...) =
    ccall(:call_in_latest_world, Any, (Any,), () -> f(arguments...; keywords...))

Val(x) = Val{x}()

# What dispatch sees of a value.
dispatch_type(x) = typeof(x)
dispatch_type(::Type{T}) where {T} = Type{T}

union_members(T::Type) = T === Union{} ? () : T isa Union ? Core.type_parameters(T) : (T,)
without_nothing(T::Type) = Union{filter(member -> member !== Nothing, union_members(T))...}

deepcopy(x) = isbits(x) ? x : copy_deeply(x, IdDict{Any,Any}())::typeof(x)

copy_deeply(x::Union{String,Symbol,Type,Module}, copies) = x
copy_deeply(x::Tuple, copies) = map(element -> copy_deeply(element, copies), x)

function copy_deeply(x::T, copies) where {T}
    Core.is_bits(T) && return x
    if !Core.is_mutable(T)
        assigned = count(i -> isdefined(x, i), 1:nfields(x))
        fields = Any[copy_deeply(getfield(x, i), copies) for i in 1:assigned]
        return ccall(:struct_new, Any, (Any, Bytes, Int), T, fields.data, assigned)::T
    end
    haskey(copies, x) && return copies[x]::T
    result = ccall(:struct_clone, Any, (Any,), x)::T
    copies[x] = result
    for i in 1:nfields(x)
        isdefined(x, i) && setfield!(result, i, copy_deeply(getfield(x, i), copies))
    end
    return result
end
