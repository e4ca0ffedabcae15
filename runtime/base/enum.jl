# The types that `@enum` declares. Each is a struct with the one field `value`, and has methods of `instances`
# and `enum_names`.
export Enum, instances

abstract type Enum{T<:Integer} end

function instances end
function enum_names end

new_enum(::Type{E}, value::Integer) where {T,E<:Enum{T}} = Core.new(E, convert(T, value))
next_enum_value(previous) = previous === nothing ? 0 : Int(previous.value) + 1

function check_enum(E::Type)
    allunique(instances(E)) || throw_argument("values for Enum $E are not unique")
    return nothing
end

function checked_enum_value(E::Type, value::Integer)
    any(member -> member.value == value, instances(E)) || throw_argument("invalid value for Enum $(nameof(E)): $value")
    return value
end

(::Type{T})(x::Enum) where {T<:Integer} = T === Integer ? x.value : T(x.value)
Symbol(x::Enum) = enum_names(typeof(x))[findfirst(==(x), instances(typeof(x)))]
isless(a::E, b::E) where {E<:Enum} = a.value < b.value
typemin(::Type{E}) where {E<:Enum} = minimum(instances(E))
typemax(::Type{E}) where {E<:Enum} = maximum(instances(E))

print(io::IO, x::Enum) = print(io, Symbol(x))

function show(io::IO, x::Enum)
    home = ccall(:type_module_of, Any, (Any,), typeof(x))::Module
    is_visible = is_compact(io) || isdefined(Main, Symbol(x)) && getfield(Main, Symbol(x)) === x
    print(io, is_visible ? "" : "$home.", Symbol(x))
end

show(io::IO, ::PlainText, x::Enum) = print(io, x, "::", typeof(x), " = ", repr(x.value))
