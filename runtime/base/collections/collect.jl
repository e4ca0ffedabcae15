# Gathering elements into arrays.
export collect, map!, replace, replace!

collect(a::AbstractArray{T}) where {T} = Array{T}(a)
collect(iterable) = knows_eltype(iterable) ? collect(eltype(iterable), iterable) : collect_widening(iterable)

@inline function room_for(::Type{T}, dims) where {T}
    result = new_vector(T, dims === nothing ? 8 : element_count(dims))
    result.length = 0
    return result
end

in_shape(elements::Vector, dims) =
    dims === nothing || dims isa Tuple{Int} ? elements : reshape(elements, dims)

function collect(::Type{T}, iterable) where {T}
    IteratorSize(typeof(iterable)) isa IsInfinite && throw_argument("cannot collect an infinite iterator")
    dims = shape(iterable)
    result = room_for(T, dims)
    for element in iterable
        push!(result, element)
    end
    return in_shape(result, dims)
end

# The element type of an empty result: a union stands for its members' common supertype.
without_unions(::Type{T}) where {T} = T isa Union && T !== Union{} ? foldl(widened_type, union_members(T)) : T
empty_for(iterable) = new_vector(without_unions(inferred_eltype(iterable)), 0)

# The element type is that of the first element, and widens as others need it to.
function collect_widening(iterable)
    dims = shape(iterable)
    next = iterate(iterable)
    next === nothing && return in_shape(empty_for(iterable), dims)
    return in_shape(collect_rest!(push!(room_for(typeof(next[1]), dims), next[1]), iterable, next[2]), dims)
end

function collect_rest!(result::Vector{T}, iterable, state) where {T}
    while true
        next = iterate(iterable, state)
        next === nothing && return result
        element = next[1]
        state = next[2]
        element isa T || return collect_rest!(widened(result, element), iterable, state)
        push!(result, element)
    end
end

# A source that can be indexed needs no test for room at each step, so the loop can use vector instructions.
function collect_widening(g::Generator{<:Union{DenseArray,AbstractUnitRange}})
    count = length(g.iter)
    count == 0 && return in_shape(empty_for(g), size(g.iter))
    element = g.f(g.iter[1])
    result = new_vector(typeof(element), count)
    Core.store(result.data, 1, element)
    return in_shape(map_rest!(result, g, 2), size(g.iter))
end

function map_rest!(result::Vector{T}, g::Generator, start::Int) where {T}
    data, count = result.data, result.length
    for i in start:count
        element = g.f(g.iter[i])
        element isa T || return map_rest!(resize!(widened(resize!(result, i - 1), element), count), g, i + 1)
        Core.store(data, i, element)
    end
    return result
end

widened(elements::Vector{T}, element) where {T} =
    push!(Vector{widened_type(T, typeof(element))}(elements), element)

map(f, iterable) = collect_widening(Generator(f, iterable))
map(f, x::Number) = f(x)
map(f, a::BitArray) = as_bits(collect_widening(Generator(f, a)))
map(f, ::AbstractSet) = error("map is not defined on sets")
map(f, ::AbstractDict) = error("map is not defined on dictionaries")
map(f, a, b, rest...) = collect_widening(Generator(splat(f), zip(a, b, rest...)))
map(f, a::Tuple, b::Tuple, c::Tuple, rest::Tuple...) = Tuple(Generator(splat(f), zip(a, b, c, rest...)))
map!(f, a::AbstractArray) = map!(f, a, a)

function map!(f, to::AbstractArray, sources::AbstractArray...)
    for i in 1:minimum(map(length, (to, sources...)))
        to[i] = f(map(source -> source[i], sources)...)
    end
    return to
end

function replace!(new::Function, a::AbstractArray; count::Integer = typemax(Int))
    for i in 1:length(a)
        count > 0 || break
        old = a[i]
        value = new(old)
        value === old || (a[i] = value; count -= 1)
    end
    return a
end

substitute(x, changes::Tuple) =
    changes === () ? x : isequal(changes[1].first, x) ? changes[1].second : substitute(x, tail(changes))
replace!(a::AbstractArray, changes::Pair...; count::Integer = typemax(Int)) =
    replace!(x -> substitute(x, changes), a; count)
replace(new::Function, a::AbstractArray; count::Integer = typemax(Int)) =
    replace!(new, mutable_copy(a); count)

function replace(a::AbstractArray{T}, changes::Pair...; count::Integer = typemax(Int)) where {T}
    widest = promote_type(T, promoted_type(map(last, changes)))
    result = replace!(Array{widest}(a), changes...; count)
    removes_nothing = count == typemax(Int) && Nothing <: T && nothing in map(first, changes)
    return removes_nothing && !(nothing in map(last, changes)) ? Array{without_nothing(widest)}(result) :
           result
end
