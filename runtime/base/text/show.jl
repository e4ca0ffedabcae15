# `show`: values as a program would write them. show_collection.jl has the containers.
export show, summary, parentmodule

show(x) = show(stdout, x)
show(io::IO, ::Nothing) = print(io, "nothing")
show(io::IO, n::BitSigned) = print(io, string(n))
show(io::IO, n::BitUnsigned) = print(io, "0x", hex_digits(n, 2 * sizeof(n)))
show(io::IO, b::Bool) = print(io, get(io, :typeinfo, Any) in (Bool, Union{Nothing,Bool}) ? Int(b) : b)
show(io::IO, x::Float64) = print(io, float_text(x, is_compact(io)))
show(io::IO, ::Irrational{name}) where {name} = print(io, name)
show(io::IO, c::Char) = print(io, '\'', c == '\'' || c == '\\' ? string('\\', c) : escaped(c, ' '), '\'')
show(io::IO, s::AbstractString) = print(io, '"', escape_string(s, "\"\$"), '"')
show(io::IO, T::Type) = print(io, Core.type_text(T))
show(io::IO, m::Module) = print(io, parentmodule(m) === m ? "" : "$(parentmodule(m)).", nameof(m))
show(io::IO, f::Function) =
    is_struct_function(f) ? show_default(io, f) : print(io, is_anonymous(f) ? "$(typeof(f))()" : nameof(f))
show(io::IO, f::ComposedFunction) =
    f.outer === (!) ? print(io, '!', repr(f.inner)) : print(io, repr(f.outer), " ∘ ", repr(f.inner))
show(io::IO, ::Colon) = print(io, "Colon()")
show(io::IO, p::Ptr) = print(io, typeof(p), "(", repr(UInt(p)), ")")
show(io::IO, s::Cstring) = print(io, "Cstring(", repr(UInt(pointer(s))), ")")
show(io::IO, stream::IOStream) = print(io, "IOStream(<", stream.name, ">)")
show(io::IO, ::ReentrantLock) = print(io, "ReentrantLock()")
show(io::IO, index::CartesianIndex) = print(io, "CartesianIndex", index.I)
show(io::IO, all::CartesianIndices) =
    print(io, "CartesianIndices(", map(r -> r isa OneTo ? r.stop : r, all.indices), ")")
show(io::IO, r::UnitRange) = print(io, repr(r.start), ':', repr(r.stop))
show(io::IO, r::OneTo) = print(io, "Base.OneTo(", r.stop, ")")
show(io::IO, r::AbstractRange) =
    iszero(step(r)) ? print(io, "StepRangeLen(", repr(first(r)), ", ", repr(step(r)), ", ", length(r), ')') :
    print(io, repr(first(r)), ':', repr(step(r)), ':', repr(last(r)))
show(io::IO, e::Enumerate) = print(io, "enumerate(", repr(e.source), ")")
show(io::IO, z::Zip) = print(io, "zip(", join(map(repr, z.sources), ", "), ")")
show(io::IO, x::Some) = print(io, "Some(", repr(x.value), ")")

parentmodule(m::Module) =
    m in (GC, Iterators, StackTraces, Threads) ? Base : ccall(:module_parent, Any, (Any,), m)::Module
nameof(m::Module) = ccall(:module_name, Symbol, (Any,), m)
is_anonymous(f::Function) = startswith(String(nameof(f)), '#')
is_struct_function(f::Function) = ccall(:function_is_struct, Bool, (Any,), f)
is_compact(io::IO) = get(io, :compact, false)::Bool

function show(io::IO, x::Float32)
    text = float_text(x, is_compact(io))
    is_known = is_compact(io) || get(io, :typeinfo, Any) === Float32
    print(io, 'e' in text ? replace(text, 'e' => 'f') : is_known ? text : isfinite(x) ? text * "f0" : text * "32")
end

starts_name(c::Char) = isletter(c) || c == '_' || c > '\ua0' && category(c) in (10, 20, 22)
continues_name(c::Char) =
    starts_name(c) || isdigit(c) || c == '!' || c == '′' || category(c) in (6, 7, 8, 9, 11, 12, 21) &&
        !isascii(c)
isidentifier(s::AbstractString) =
    !isempty(s) && starts_name(s[1]) && all(continues_name, s) && s != "true" && s != "false"
isidentifier(name::Symbol) = isidentifier(String(name))

needs_brackets(name::String) = name in split("= == === : :: ? . => += -= *= /= ^= %= &= |= -> ...")
is_operator(name::String) =
    name in split("+ - * / \\ ^ % & | ~ ! < > <= >= != !== << >> >>> <: >: // |> && || ÷ ⊻ ∈ ∉ ≤ ≥ ≠ ≈ √ × ∘ ∪ ∩ \$")

function show(io::IO, name::Symbol)
    text = String(name)
    if needs_brackets(text)
        print(io, ":(", text, ")")
    elseif isidentifier(text) || is_operator(text)
        print(io, ':', text)
    else
        print(io, "Symbol(", repr(text), ")")
    end
end

# The containers that are being shown, innermost first.
struct Enclosing
    container::Any
    outer::Union{Nothing,Enclosing}
end

# Each container is compared with all that are around it. Julia's stack overflows at about this depth.
const DEEPEST_SHOWN = 12_000

# Calls `show_inside(io)` with the type that the elements are known to have, unless the container is inside
# itself.
function show_once(show_inside, io::IO, container, typeinfo)
    enclosing = get(io, :enclosing, nothing)::Union{Nothing,Enclosing}
    link, depth = enclosing, 1
    while link !== nothing
        link.container === container && return print(io, "#= circular reference @-", depth, " =#")
        link, depth = link.outer, depth + 1
    end
    depth > DEEPEST_SHOWN && throw(StackOverflowError())
    show_inside(IOContext(io, :enclosing => Enclosing(container, enclosing), :typeinfo => typeinfo))
    return nothing
end

show(io::IO, x) = show_default(io, x)

function show_default(io::IO, x)
    print(io, Core.type_text(typeof(x)), '(')
    show_once(io, x, Any) do inner
        for i in 1:nfields(x)
            i > 1 && print(inner, ", ")
            isdefined(x, i) ? show(inner, getfield(x, i)) : print(inner, "#undef")
        end
    end
    print(io, ')')
end

counted(count::Integer, one::String, many::String = one * "s") = string(count, ' ', count == 1 ? one : many)
size_text(dims::Tuple) =
    dims === () ? "0-dimensional" : length(dims) == 1 ? "$(dims[1])-element" : join(dims, '×')

summary(x) = sprint(summary, x)
summary(io::IO, x) = print(io, typeof(x))
summary(io::IO, a::AbstractArray) = print(io, size_text(size(a)), ' ', typeof(a))
summary(io::IO, v::SubArray) =
    print(io, size_text(size(v)), " view(::", typeof(v.parent), ", ",
          join((i isa Slice ? ":" : repr(i) for i in v.indices), ", "), ") with eltype ", eltype(v))
summary(io::IO, s::AbstractString) =
    print(io, isempty(s) ? "empty" : "$(ncodeunits(s))-codeunit", ' ', typeof(s))
summary(io::IO, s::AbstractSet) = print(io, typeof(s), " with ", counted(length(s), "element"))
summary(io::IO, d::AbstractDict) = print(io, typeof(d), " with ", counted(length(d), "entry", "entries"))
summary(io::IO, keys::KeySet) = print(io, "KeySet for a ", summary(keys.dict))
summary(io::IO, values::ValueIterator) = print(io, "ValueIterator for a ", summary(values.dict))
