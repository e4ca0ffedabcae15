# What lowered code calls, and programs do not.

# ---- Splatting ----

@inline spread(values::Tuple) = values
@inline spread(pair::Pair) = (pair.first, pair.second)
spread(iterable) = Tuple(iterable)

function check_field_count(values::Tuple, count::Int)
    length(values) == count ||
        throw_argument("`new` with `...` needs one value for each of the $count fields")
    return values
end

# ---- Destructuring. Each gives something whose fields are the first N values. ----

@inline unpack(values::Union{Tuple,Pair}, ::Val) = values
@inline unpack(iterable, count::Val) = first_values(iterable, iterate(iterable), count, 1)

@inline function checked_step(iterable, step, position::Int)
    step === nothing && throw(BoundsError(iterable, position))
    return step
end

first_values(iterable, step, ::Val{0}, position::Int) = ()
@inline first_values(iterable, step, ::Val{1}, position::Int) = (checked_step(iterable, step, position)[1],)

@inline function first_values(iterable, step, ::Val{N}, position::Int) where {N}
    value, state = checked_step(iterable, step, position)
    return (value, first_values(iterable, iterate(iterable, state), Val{N - 1}(), position + 1)...)
end

# `a, b, rest... = values`: one more field has the rest, in a container like the original.
@inline unpack_with_rest(values::Tuple, ::Val{0}) = (values,)
@inline unpack_with_rest(values::Tuple, ::Val{N}) where {N} =
    (values[1], unpack_with_rest(tail(values), Val{N - 1}())...)
unpack_with_rest(pair::Pair, count::Val) = unpack_with_rest(spread(pair), count)

function unpack_with_rest(text::AbstractString, count::Val{N}) where {N}
    return (unpack(text, count)..., SubString(text, nextind(text, 0, N + 1)))
end

unpack_with_rest(a::AbstractArray, count::Val{N}) where {N} =
    (unpack(a, count)..., collect(a)[N+1:length(a)])

function unpack_with_rest(iterable, ::Val{N}) where {N}
    N == 0 && return (iterable,)
    value, state = checked_step(iterable, iterate(iterable), 1)
    return (value, unpack_with_rest(Iterators.rest(iterable, state), Val{N - 1}())...)
end

# `a, middle..., z = values`
function unpack_around(iterable, before::Val, after::Val{N}) where {N}
    parts = unpack_with_rest(iterable, before)
    rest = last(parts) isa Union{Tuple,AbstractString} ? last(parts) : collect(last(parts))
    kept = length(rest) - N
    kept < 0 && throw_argument("too few values to unpack")
    middle = rest isa Tuple ? rest[1:kept] : first(rest, kept)
    return (front(parts)..., middle, unpack(Iterators.drop(rest, kept), after)...)
end

# ---- `ntuple` and `Val` with a literal number ----

@inline literal_ntuple(called, f, count::Val{N}) where {N} =
    called === ntuple ? ntuple(f, count) : called(f, N)
@inline literal_val(called, number::Int, value::Val) = called === Val ? value : called(number)

# ---- The first argument of `ccall`, when it is not a literal ----

@inline c_function(pointer::Ptr) = pointer
c_function(name::Union{Symbol,String}) = Core.c_symbol(name, nothing)
c_function(place::Tuple{Any,Any}) = Core.c_symbol(place[1], place[2])
