# Tuples and pairs.
export getindex, setindex!, length, iterate, first, last, firstindex, lastindex, isempty, eltype, tuple,
       ntuple, map, filter, reverse

tuple(values...) = values
getindex(t::Tuple, i::Int) = Core.getfield(t, i)
getindex(t::Tuple, i::Integer) = t[Int(i)]
getindex(t::Tuple, indices::AbstractVector) = Tuple(Any[t...][indices])
@inline getindex(t::Tuple, r::AbstractUnitRange{Int}) =
    first(r) == 2 && last(r) == length(t) ? tail(t) : ntuple(i -> t[first(r)+i-1], length(r))
getindex(t::Tuple, ::Colon) = t
length(t::Tuple) = Core.field_count(t)
lastindex(t::Tuple) = Core.field_count(t)
firstindex(t::Tuple) = 1
isempty(t::Tuple) = Core.identical(t, ())
first(t::Tuple) = Core.getfield(t, 1)
last(t::Tuple) = Core.getfield(t, Core.field_count(t))
keys(t::Tuple) = OneTo(length(t))
get(t::Tuple, i::Integer, default) = 1 <= i <= length(t) ? t[i] : default
@inline iterate(t::Tuple, i::Int = 1) = i > Core.field_count(t) ? nothing : (Core.getfield(t, i), i + 1)

eltype(::Type{Tuple{}}) = Union{}
eltype(::Type{Tuple{T,Vararg{T,N}}}) where {T,N} = T
eltype(T::Type{<:Tuple}) = is_fixed_tuple(T) ? foldl(widened_type, fieldtypes(T)) : Any

without_first(first, rest...) = rest
@inline tail(t::Tuple) = without_first(t...)
front(t::Tuple) = reverse(tail(reverse(t)))

# Recursion keeps the type of each element known. It takes quadratic time, so long tuples get a loop.
const LongTuple = Tuple{Any,Any,Any,Any,Any,Any,Any,Any,Any,Any,Any,Any,Any,Any,Any,Any,Any,Vararg{Any}}

fold_tuple(operator, total, ::Tuple{}) = total
@inline fold_tuple(operator, total, t::Tuple) = fold_tuple(operator, operator(total, t[1]), tail(t))
fold_tuple(operator, total, t::LongTuple) = fold_iterator(identity, operator, total, t)

map(f, ::Tuple{}) = ()
@inline map(f, t::Tuple{Any,Any}) = (f(t[1]), f(t[2]))
@inline map(f, t::Tuple) = (f(t[1]), map(f, tail(t))...)
map(f, t::LongTuple) = Tuple(Any[f(x) for x in t])
@inline map(f, a::Tuple, b::Tuple) = a === () || b === () ? () : (f(a[1], b[1]), map(f, tail(a), tail(b))...)

filter(f) = collection -> filter(f, collection)
filter(f, t::Tuple) = Tuple(Any[x for x in t if f(x)])
reverse(::Tuple{}) = ()
@inline reverse(t::Tuple) = (reverse(tail(t))..., t[1])
reverse(t::LongTuple) = Tuple(reverse!(Any[t...]))
setindex(t::Tuple, value, index::Integer) = (t[index]; ntuple(i -> i == index ? value : t[i], Val(length(t))))

@inline function ntuple(f, n::Integer)
    n == 1 && return (f(1),)
    n == 2 && return (f(1), f(2))
    n == 3 && return (f(1), f(2), f(3))
    n < 0 && throw_argument("tuple length should be ≥ 0, got $n")
    return Tuple(Any[f(i) for i in 1:n])
end

ntuple(f, ::Val{n}) where {n} = n <= 0 || n > 16 ? ntuple(f, n) : (ntuple(f, Val{n - 1}())..., f(n))
ntuple(f, ::Val{0}) = ()

Tuple(t::Tuple) = t
(::Type{T})(iterable) where {T<:Tuple} = convert(T, Tuple(iterable))

function Tuple(iterable)
    values = collect(Any, iterable)
    return Core.tuple_from(values.data, values.length)
end

@inline function convert(::Type{T}, t::Tuple) where {T<:Tuple}
    t isa T && return t
    return convert_tuple(T, t)::T
end

convert_tuple(::Type{Tuple{A,B}}, t::Tuple{Any,Any}) where {A,B} = (convert(A, t[1]), convert(B, t[2]))
convert_tuple(::Type{Tuple{A,B,C}}, t::Tuple{Any,Any,Any}) where {A,B,C} =
    (convert(A, t[1]), convert(B, t[2]), convert(C, t[3]))
convert_tuple(::Type{Tuple{Vararg{T}}}, t::Tuple) where {T} = convert_each(T, t)

function convert_tuple(T::Type, t::Tuple)
    is_fixed_tuple(T) && fieldcount(T) == length(t) || throw(MethodError(convert, (T, t)))
    return ntuple(i -> convert(fieldtype(T, i), t[i]), length(t))
end

all_pairs(same, a::Tuple, b::Tuple) = length(a) == length(b) && all_pairs_from(same, a, b)
@inline all_pairs_from(same, a::Tuple, b::Tuple) =
    a === () || b === () || same(a[1], b[1]) && all_pairs_from(same, tail(a), tail(b))
all_pairs_from(same, a::LongTuple, b::Tuple) = all(i -> same(a[i], b[i]), 1:length(a))

==(a::Tuple, b::Tuple) = all_pairs(==, a, b)
isequal(a::Tuple, b::Tuple) = all_pairs(isequal, a, b)

@inline function precedes(less, same, a::Tuple, b::Tuple)
    b === () && return false
    a === () && return true
    return same(a[1], b[1]) ? precedes(less, same, tail(a), tail(b)) : less(a[1], b[1])
end

isless(a::Tuple, b::Tuple) = a !== () && b !== () && isless(a[1], b[1]) || precedes(isless, isequal, a, b)
<(a::Tuple, b::Tuple) = precedes(<, ==, a, b)

getindex(p::Pair, i::Integer) = Core.getfield(p, Int(i))
first(p::Pair) = Core.getfield(p, 1)
last(p::Pair) = Core.getfield(p, 2)
length(p::Pair) = 2
firstindex(p::Pair) = 1
lastindex(p::Pair) = 2
@inline iterate(p::Pair, i::Int = 1) = i > 2 ? nothing : (Core.getfield(p, i), i + 1)
eltype(::Type{Pair{A,B}}) where {A,B} = Union{A,B}
reverse(p::Pair{A,B}) where {A,B} = Pair{B,A}(p.second, p.first)
==(a::Pair, b::Pair) = a.first == b.first && a.second == b.second
isequal(a::Pair, b::Pair) = isequal(a.first, b.first) && isequal(a.second, b.second)
isless(a::Pair, b::Pair) = isless((a.first, a.second), (b.first, b.second))
convert(::Type{Pair{A,B}}, p::Pair) where {A,B} = Pair{A,B}(p.first, p.second)
promote_rule(::Type{Pair{A,B}}, ::Type{Pair{C,D}}) where {A,B,C,D} =
    Pair{promote_type(A, C),promote_type(B, D)}
