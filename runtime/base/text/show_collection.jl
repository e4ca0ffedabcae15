# Containers on one line. The property :typeinfo is the type that the text so far has given to the value being
# shown, which then need not repeat it.

# Whether the text of a value is enough to tell that it has the type.
function is_evident(T::Type)
    (T === Int || T === Float64 || T === Char || T === String || T === Symbol) && return true
    isconcretetype(T) || return false
    T <: Array && return is_evident(eltype(T))
    T <: AbstractDict && return is_evident(keytype(T)) && is_evident(valtype(T))
    T <: NamedTuple && return is_evident(Core.field_type(T, 1))
    T <: Union{Tuple,Pair} && return all(is_evident, fieldtypes(T))
    return !(T <: Union{BitOrdered,AbstractString,Address}) && !Core.is_mutable(T) && fieldcount(T) == 0
end

known_type(io::IO, x) = (T = get(io, :typeinfo, Any)::Type; x isa T ? T : Any)
known_eltype(io::IO, x) =
    (T = known_type(io, x); T <: Union{AbstractArray,AbstractSet,AbstractDict} ? eltype(T) : Any)
is_limited(io::IO) = get(io, :limit, false)::Bool

# The element type to write before the brackets, if any, and the :typeinfo of the elements.
function element_prefix(io::IO, collection)
    T = eltype(collection)
    T !== Any && T == known_eltype(io, collection) && return ("", T)
    T === Any && known_type(io, collection) === typeof(collection) && return ("", T)
    return !isempty(collection) && is_evident(T) ? ("", Any) : (Core.type_text(T), T)
end

show_element(io::IO, a::AbstractArray, i::Int) = isassigned(a, i) ? show(io, a[i]) : print(io, "#undef")

# Calls `show_one` for the positions, of which a limited stream gets only the first and last `ends`.
function show_separated(show_one, io::IO, count::Int, separator::String, ends::Int, gap::String)
    elided = is_limited(io) && count > 2 * ends
    for i in (elided ? vcat(1:ends, count-ends+1:count) : 1:count)
        i > 1 && print(io, elided && i == count - ends + 1 ? gap : separator)
        show_one(i)
    end
end

function show_list(io::IO, collection, elements::AbstractVector)
    prefix, typeinfo = element_prefix(io, collection)
    print(io, prefix, '[')
    show_once(io, collection, typeinfo) do inner
        show_separated(i -> show_element(inner, elements, i), inner, length(elements), ", ", 10, "  …  ")
    end
    print(io, ']')
end

show(io::IO, a::AbstractVector) = show_list(io, a, a)
show(io::IO, part::Union{KeySet,ValueIterator}) = show_list(io, part, collect(part))

function show(io::IO, a::AbstractArray)
    isempty(a) && return print(io, typeof(a), "(undef, ", join(size(a), ", "), ")")
    ndims(a) == 0 && return print(io, "fill(", repr(a[1]), ")")
    prefix, typeinfo = element_prefix(io, a)
    print(io, prefix, '[')
    show_once(inner -> show_pages(inner, a), io, a, typeinfo)
    print(io, size(a, ndims(a)) == 1 ? ';'^ndims(a) : "", ']')
end

function show_pages(io::IO, a::AbstractArray)
    rows, columns = size(a, 1), size(a, 2)
    for start in 0:rows*columns:length(a)-1
        start > 0 && print(io, ';'^findfirst(!isone, subscripts(size(a), start + 1)), ' ')
        show_separated(io, rows, "; ", 2, "; … ; ") do row
            show_separated(column -> show_element(io, a, start + (column - 1) * rows + row), io, columns,
                           " ", 2, " … ")
        end
    end
end

function show(io::IO, s::Set)
    isempty(s) && return print(io, known_type(io, s) === typeof(s) ? "Set" : typeof(s), "()")
    print(io, "Set(")
    show_list(io, s, collect(s))
    print(io, ')')
end

function show(io::IO, d::AbstractDict)
    known = known_type(io, d) === typeof(d)
    evident = !isempty(d) && is_evident(typeof(d))
    print(io, known || evident ? nameof(typeof(d)) : typeof(d), '(')
    show_once(io, d, eltype(d)) do inner
        for (i, entry) in enumerate(d)
            i > 1 && print(inner, ", ")
            show(inner, entry)
            is_limited(io) && i == 10 && return print(inner, '…')
        end
    end
    print(io, ')')
end

# The context for field i of a tuple or a pair.
function field_context(io::IO, x, i::Int)
    T = known_type(io, x)
    T === Any && return get(io, :typeinfo, Any) === Any ? io : IOContext(io, :typeinfo => Any)
    has_field_types = T <: Tuple ? is_fixed_tuple(T) : T <: Pair && T isa DataType
    return IOContext(io, :typeinfo => has_field_types ? fieldtype(T, i) : Any)
end

function show(io::IO, t::Tuple)
    print(io, '(')
    for i in 1:length(t)
        i > 1 && print(io, ", ")
        show(field_context(io, t, i), t[i])
    end
    print(io, length(t) == 1 ? ",)" : ")")
end

has_arrow(io::IO, x) =
    x isa Pair && (typeof(x) === Pair{typeof(x.first),typeof(x.second)} || known_type(io, x) === typeof(x))

function show_side(io::IO, p::Pair, i::Int)
    inner = field_context(io, p, i)
    bracketed = has_arrow(inner, p[i]) || p[i] isa Function && !is_anonymous(p[i]) &&
        !isidentifier(nameof(p[i]))
    bracketed && print(io, '(')
    show(inner, p[i])
    bracketed && print(io, ')')
end

arrow(io::IO) = is_compact(io) ? "=>" : " => "

function show(io::IO, p::Pair)
    has_arrow(io, p) || return show_default(io, p)
    show_side(io, p, 1)
    print(io, arrow(io))
    show_side(io, p, 2)
    return nothing
end
