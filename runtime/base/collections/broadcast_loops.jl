# The loops of a broadcast. They go column by column. For each column, every array in the tree is replaced by a
# lane: something that gives element i of that column with no more arithmetic, so the loop uses vector
# instructions.

# A column of an array that has no pointer to its elements.
struct Lane{A,J}
    array::A
    column::J
end

# A column whose elements are `gap` cells apart.
struct Spaced{T}
    data::Ptr{T}
    gap::Int
end

# A lane whose first element may stand for all of them.
struct Stretched{L}
    lane::L
    is_single::Bool
end

# The indices after the first, for an operand of this size. It repeats along a dimension of length 1.
@inline column_in(dims::Tuple, column::Tuple) =
    dims === () ? () :
    column === () ? map(_ -> 1, dims) :
    (ifelse(dims[1] == 1, 1, column[1]), column_in(tail(dims), tail(column))...)

@inline own_column(a::AbstractArray, column::Tuple) = ndims(a) <= 1 ? () : column_in(tail(size(a)), column)

@inline lane_of(t::Tuple, column::Tuple) = Lane(t, ())
@inline lane_of(a::AbstractArray, column::Tuple) = Lane(a, own_column(a, column))
@inline lane_of(a::DenseArray, column::Tuple) =
    ndims(a) <= 1 ? a.data : cell(a.data, linear_index(size(a), (1, own_column(a, column)...)))

@inline gap_of(indices::Tuple, dims::Tuple) =
    indices[1] isa Int ? dims[1] * gap_of(tail(indices), tail(dims)) : Int(step(indices[1]))

@inline function lane_of(v::SubArray{T,N,<:DenseArray{T,M},<:NTuple{M,Union{Int,AbstractRange}}},
                         column::Tuple) where {T,N,M}
    v.indices isa Dims && return Lane(v, ())
    source = checked_parent(v)
    data = cell(source.data, linear_index(size(source), map(Int, position_in(v.indices, (1, own_column(v, column)...)))))
    return v.indices[1] isa AbstractUnitRange ? data : Spaced(data, gap_of(v.indices, size(source)))
end

@inline element_at(leaf::Scalar, i::Int) = leaf.value
@inline element_at(lane::Ptr, i::Int) = Core.load(lane, i)
@inline element_at(lane::Spaced, i::Int) = Core.load(lane.data, (i - 1) * lane.gap + 1)
@inline element_at(lane::Lane, i::Int) = lane.array isa AbstractRange ? (@inbounds lane.array[i]) : lane.array[i, lane.column...]
@inline element_at(lane::Stretched, i::Int) = lane.is_single ? element_at(lane.lane, 1) : element_at(lane.lane, i)
@inline element_at(call::Broadcasted, i::Int) = apply_at(call.f, call.operands, i)

# A type in a tuple is only a DataType to inference, so the usual numbers of arguments are passed one by one.
@inline apply_at(f, operands::Tuple{Any}, i::Int) = f(element_at(operands[1], i))
@inline apply_at(f, operands::Tuple{Any,Any}, i::Int) =
    f === both ? element_at(operands[1], i) && element_at(operands[2], i) :
    f === either ? element_at(operands[1], i) || element_at(operands[2], i) :
    f(element_at(operands[1], i), element_at(operands[2], i))
@inline apply_at(f, operands::Tuple{Any,Any,Any}, i::Int) =
    f(element_at(operands[1], i), element_at(operands[2], i), element_at(operands[3], i))
@inline apply_at(f, operands::Tuple, i::Int) = f(map(operand -> element_at(operand, i), operands)...)

@inline store_at!(lane::Ptr{T}, value, i::Int) where {T} = Core.store(lane, i, value isa T ? value : convert(T, value)::T)
@inline store_at!(lane::Spaced, value, i::Int) = store_at!(lane.data, value, (i - 1) * lane.gap + 1)
@inline store_at!(lane::Lane, value, i::Int) = (lane.array[i, lane.column...] = value)

@inline height_of(leaf) = leaf isa Tuple ? length(leaf) : size(leaf, 1)
@inline stretched_lanes(tree, column::Tuple) =
    map_leaves(leaf -> Stretched(lane_of(leaf, column), height_of(leaf) == 1), tree)

element_of(call::Broadcasted, at::Tuple) = element_at(stretched_lanes(call, tail(at)), at[1])

@inline function fill_lane!(to, lanes, count::Int)
    for i in 1:count
        store_at!(to, element_at(lanes, i), i)
    end
    return nothing
end

@inline later_axes(a::AbstractArray) = ndims(a) <= 1 ? () : tail(axes(a))

function fill_columns!(to::AbstractArray, tree)
    count = size(to, 1)
    count == 0 && return to
    if fold_leaves((found, leaf) -> found | (!(leaf isa Scalar) && height_of(leaf) != count), false, tree)
        return fill_stretched_columns!(to, tree)
    end
    fold_positions(nothing, later_axes(to), ()) do _, column
        @inline
        fill_lane!(lane_of(to, column), map_leaves(leaf -> lane_of(leaf, column), tree), count)
    end
    return to
end

@noinline function fill_stretched_columns!(to::AbstractArray, tree)
    fold_positions(nothing, later_axes(to), ()) do _, column
        @inline
        fill_lane!(lane_of(to, column), stretched_lanes(tree, column), size(to, 1))
    end
    return to
end
