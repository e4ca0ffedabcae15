# Broadcasting. `a .+ f.(b)` is lowered to `materialize(broadcasted(+, (A, broadcasted(f, (B,)))))`, in which
# A and B are what `as_operand` makes of `a` and `b`. broadcast_loops.jl has the loops.
export broadcast, broadcast!

# A call that has not been made yet. Each operand is one of these, a Scalar, an array or a tuple.
struct Broadcasted{F,A}
    f::F
    operands::A
end

struct Scalar{T}
    value::T
end

@inline new_broadcasted(f::F, operands::Tuple) where {F} = Core.new(Broadcasted{F,typeof(operands)}, f, operands)
@inline new_broadcasted(::Type{T}, operands::Tuple) where {T} =
    Core.new(Broadcasted{Type{T},typeof(operands)}, T, operands)
@inline broadcasted(f, operands::Tuple) = new_broadcasted(f, operands)

# A program adds a method that gives `Ref(x)`, so that its own values are not iterated.
broadcastable(x) = x isa Union{AbstractArray,Tuple,Ref,Number,Char} ? x : is_scalar(x) ? Scalar(x) : collect(x)
broadcastable(::Union{AbstractDict,NamedTuple}) =
    throw_argument("broadcasting over dictionaries and `NamedTuple`s is reserved")
is_scalar(x) = x isa Union{Symbol,AbstractString,Function,Nothing,Pair,Val,RoundingMode,UndefInitializer,IO,
                           CartesianIndex,Enum}

@inline as_operand(x) = unwrapped_operand(broadcastable(x))
@inline as_operand(::Type{T}) where {T} = Core.new(Scalar{Type{T}}, T)
@inline as_operands(values) = map(as_operand, spread(values))
@inline unwrapped_operand(x) =
    x isa Union{AbstractArray,Tuple,Scalar} ? x : x isa RefValue ? Scalar(x[]) : Scalar(x)

broadcast(f, values...) = materialize(broadcasted(f, as_operands(values)))
broadcast!(f, to::AbstractArray, values...) = materialize!(to, broadcasted(f, as_operands(values)))

# What lowering calls for `.+` as a value, `f.(x; k = 1)`, `.&&` and `.||`.
dotted(f) = (values...) -> broadcast(f, values...)
with_keywords(f; keywords...) = (values...) -> f(values...; keywords...)
function both end
function either end

# ---- Questions about all the operands in a tree ----

@inline fold_leaves(step, state, leaf) = step(state, leaf)
@inline fold_leaves(step, state, call::Broadcasted) = fold_each(step, state, call.operands)
@inline fold_each(step, state, operands::Tuple) =
    operands === () ? state : fold_each(step, fold_leaves(step, state, operands[1]), tail(operands))

@inline map_leaves(change, leaf) = leaf isa Scalar ? leaf : change(leaf)
@inline map_leaves(change, call::Broadcasted) = new_broadcasted(call.f, map_each(change, call.operands))
@inline map_each(change, operands::Tuple) =
    operands === () ? () : (map_leaves(change, operands[1]), map_each(change, tail(operands))...)

@inline leaf_size(leaf) = leaf isa Scalar ? () : leaf isa Tuple ? (length(leaf),) : size(leaf)

@noinline throw_sizes(a::Int, b::Int) =
    throw(DimensionMismatch("arrays could not be broadcast to a common size: a dimension has lengths $a and $b"))

@inline function common_size(a::Tuple, b::Tuple)
    a === () && return b
    b === () && return a
    a[1] == b[1] || a[1] == 1 || b[1] == 1 || throw_sizes(a[1], b[1])
    return (ifelse(a[1] == 1, b[1], a[1]), common_size(tail(a), tail(b))...)
end

@inline broadcast_size(tree) = fold_leaves((dims, leaf) -> common_size(dims, leaf_size(leaf)), (), tree)

# The operand that decides what kind of result there is: an array, or else the longest tuple, or else a Scalar.
@inline leading(a, b) =
    a isa AbstractArray || b isa Scalar ? a : b isa AbstractArray || a isa Scalar || length(a) == 1 ? b : a

# ---- Results ----

@inline materialize(leaf) = leaf isa Scalar ? leaf.value : leaf

@inline function materialize(call::Broadcasted)
    leader = fold_leaves(leading, Scalar(nothing), call)
    leader isa Scalar && return element_at(call, 1)
    dims = broadcast_size(call)
    leader isa Tuple && return elements_for(leader, call)
    return dims === () ? element_at(map_leaves(a -> Scalar(a[1]), call), 1) : new_broadcast_array(call, dims)
end

# Recursion keeps the type of each element known.
@inline elements_for(leader::Tuple, call::Broadcasted) =
    leader === () ? () :
    (element_at(map_leaves(t -> Scalar(t[1]), call), 1),
     elements_for(tail(leader), map_leaves(t -> length(t) == 1 ? t : tail(t), call))...)
elements_for(leader::LongTuple, call::Broadcasted) = Tuple(new_broadcast_array(call, (length(leader),)))

# Where inference does not know the elements' type, it widens as they need.
function new_broadcast_array(call::Broadcasted, dims::Dims)
    T = Core.return_type(typeof(element_of), typeof(call), typeof(dims))
    isconcretetype(T) && return as_bits(fill_columns!(new_array(T, dims), call))
    return as_bits(map(at -> element_of(call, at.I), CartesianIndices(dims)))
end

@inline function materialize!(to::AbstractArray, tree)
    dims = size(to)
    if !all_pairs_from(==, common_size(dims, broadcast_size(tree)), padded_size(dims, broadcast_size(tree)))
        throw(DimensionMismatch("an array of size $(broadcast_size(tree)) cannot be broadcast into one of size $dims"))
    end
    fold_leaves((found, leaf) -> found | is_overwritten(to, leaf), false, tree) && return fill_from_copy!(to, tree)
    return fill_columns!(to, tree)
end

padded_size(dims::Tuple, other::Tuple) = (dims..., map(_ -> 1, other)...)

@noinline fill_from_copy!(to::AbstractArray, tree) =
    fill_columns!(to, new_broadcast_array(new_broadcasted(identity, (tree,)), size(to)))

# Whether filling `to` can change an element of the operand before that has been read.
@inline function is_overwritten(to::AbstractArray, leaf)
    leaf isa AbstractArray && shares_storage(storage(to), storage(leaf)) || return false
    to === leaf && return false
    return !(to isa SubArray && leaf isa SubArray && to.parent === leaf.parent) ||
           length(to.indices) != length(leaf.indices) || all_pairs_from(may_meet, to.indices, leaf.indices)
end

shares_storage(a, b) = a isa DenseArray && b isa DenseArray ? Core.cast(UInt, a.data) == Core.cast(UInt, b.data) : a === b

may_meet(a, b) = !(a isa Union{Int,AbstractRange} && b isa Union{Int,AbstractRange}) ||
                 max(first(a), last(a)) >= min(first(b), last(b)) && max(first(b), last(b)) >= min(first(a), last(a))

# ---- As in Julia, a range that is shifted or scaled is a range ----

const RealRange = AbstractRange{<:Real}
const RealScalar = Scalar{<:Union{BitNumber,Irrational}}

negative_of(x::Real, r::AbstractRange) = x isa Unsigned ? -convert(promote_type(typeof(x), eltype(r)), x) : -x

broadcasted(::typeof(-), operands::Tuple{RealRange}) = -operands[1]
broadcasted(::typeof(+), operands::Tuple{RealRange,RealScalar}) = shifted(operands[1], operands[2].value)
broadcasted(::typeof(+), operands::Tuple{RealScalar,RealRange}) = shifted(operands[2], operands[1].value)
broadcasted(::typeof(-), operands::Tuple{RealRange,RealScalar}) = shifted(operands[1], negative_of(operands[2].value, operands[1]))
broadcasted(::typeof(-), operands::Tuple{RealScalar,AbstractRange{<:Union{Signed,AbstractFloat}}}) =
    shifted(-operands[2], operands[1].value)
broadcasted(::typeof(*), operands::Tuple{RealRange,RealScalar}) = operands[1] * operands[2].value
broadcasted(::typeof(*), operands::Tuple{RealScalar,RealRange}) = operands[1].value * operands[2]
broadcasted(::typeof(/), operands::Tuple{RealRange,RealScalar}) = operands[1] / operands[2].value
broadcasted(f::Union{typeof(+),typeof(-)}, operands::Tuple{RealRange,RealRange}) = f(operands[1], operands[2])
