# Conversion, and the search for a type that several values can share.
export convert, oftype, promote, promote_type, promote_rule

function convert(::Type{T}, x) where {T}
    x isa T && return x
    T isa Union && Nothing <: T && return convert(without_nothing(T), x)::T
    throw(MethodError(convert, (T, x)))
end

convert(::Type{T}, x::Number) where {T<:Number} = x isa T ? x : T(x)::T
oftype(x, y) = convert(typeof(x), y)

promote_rule(::Type, ::Type) = Union{}
promote_rule(::Type{Bool}, ::Type{T}) where {T<:Number} = T
promote_rule(::Type{F}, ::Type{<:BitInteger}) where {F<:BitFloat} = F
promote_rule(::Type{Float64}, ::Type{Float32}) = Float64

function promote_rule(::Type{A}, ::Type{B}) where {A<:BitInteger,B<:BitInteger}
    Core.cell_size(A) == Core.cell_size(B) && return A <: Unsigned ? A : B
    return Core.cell_size(A) > Core.cell_size(B) ? A : B
end

promote_type() = Union{}
promote_type(::Type{T}) where {T} = T
promote_type(A::Type, B::Type, C::Type, rest::Type...) = promote_type(promote_type(A, B), C, rest...)

function promote_type(::Type{A}, ::Type{B}) where {A,B}
    (A === B || B === Union{}) && return A
    A === Union{} && return B
    (A === Any || B === Any) && return Any
    if Nothing <: A || Nothing <: B
        return Union{Nothing,promote_type(without_nothing(A), without_nothing(B))}
    end
    forward = promote_rule(A, B)
    backward = promote_rule(B, A)
    forward === Union{} && return backward === Union{} ? Core.type_join(A, B) : backward
    return forward
end

# The common type of `type_of(x)` for each value. A tuple of types would hide them from inference.
@inline promoted_type(type_of, values::Tuple) =
    fold_tuple((T, x) -> promote_type(T, type_of(x)), Union{}, values)
promoted_type(values::Tuple) = promoted_type(typeof, values)
promoted_type(values::Tuple{T,Vararg{T}}) where {T} = T

function promote(a::A, b::B) where {A,B}
    T = promote_type(A, B)
    x = convert(T, a)
    y = convert(T, b)
    if A !== B && typeof(x) === A && typeof(y) === B
        error("promotion of types ", A, " and ", B, " failed to change any arguments")
    end
    return (x, y)
end

promote(values...) = convert_each(promoted_type(values), values)
convert_each(::Type{T}, values::Tuple) where {T} = map(x -> convert(T, x), values)

# The element type to which a collection widens when it meets a value that does not fit. No value is
# converted, so this is a common supertype; `nothing` is kept apart in a union.
function widened_type(A::Type, B::Type)
    A <: B && return B
    B <: A && return A
    if Nothing <: A || Nothing <: B
        return Union{Nothing,widened_type(without_nothing(A), without_nothing(B))}
    end
    return Core.type_join(A, B)
end

is_fixed_tuple(T::Type) = T isa DataType && all(parameter -> parameter isa Type, Core.type_parameters(T))
