# Joining arrays and single values, side by side or one above another.
export vcat, hcat, hvcat, stack

block_type(x) = x isa AbstractArray ? eltype(x) : typeof(x)
block_size(x, dimension::Int) = x isa AbstractArray ? size(x, dimension) : 1
is_column(x) = !(x isa AbstractArray) || x isa AbstractVector
joined_type(blocks::Tuple) = promoted_type(block_type, blocks)
joined_type(blocks::AbstractVector) = mapreduce(block_type, promote_type, blocks)
like_blocks(result::Array, blocks::Tuple) = blocks isa Tuple{Vararg{BitArray}} ? as_bits(result) : result

vcat() = Any[]
hcat() = Any[]
vcat(blocks...) = like_blocks(typed_vcat(joined_type(blocks), blocks...), blocks)
hcat(blocks...) = like_blocks(typed_hcat(joined_type(blocks), blocks...), blocks)
hvcat(rows::Tuple, blocks...) = typed_hvcat(joined_type(blocks), rows, blocks...)
typed_hcat(::Type{T}, blocks...) where {T} = join_blocks(T, (length(blocks),), blocks)

function typed_hvcat(::Type{T}, rows::Tuple, blocks...) where {T}
    if blocks isa Tuple{Vararg{Number}} && !allequal(rows)
        throw_argument("the rows of the matrix differ in length")
    end
    return join_blocks(T, rows, blocks)
end

function typed_vcat(::Type{T}, blocks...) where {T}
    all_columns = fold_tuple((all, block) -> all & is_column(block), true, blocks)
    all_columns || return join_blocks(T, map(_ -> 1, blocks), stretched(blocks))
    count = fold_tuple((total, block) -> total + block_size(block, 1), 0, blocks)
    return fold_tuple(append_block!, sizehint!(T[], count), blocks)
end

# Single values above the first array each fill a row.
function stretched(blocks::Tuple)
    blocks[1] isa AbstractArray && return blocks
    rest = stretched(tail(blocks))
    return (fill(blocks[1], 1, size(rest[1], 2)), rest...)
end

append_block!(a::Vector, block) = block isa AbstractArray ? append!(a, block) : push!(a, block)

# `rows` has the number of blocks in each row of blocks.
function join_blocks(::Type{T}, rows, blocks) where {T}
    if any(block -> block isa AbstractArray && ndims(block) > 2, blocks)
        throw_left_out("joining arrays of 3 or more dimensions")
    end
    starts = cumsum([1, rows...])
    height = sum(row -> block_size(blocks[starts[row]], 1), 1:length(rows))
    result = Matrix{T}(undef, height, sum(i -> block_size(blocks[i], 2), 1:rows[1]))
    top = 0
    for row in 1:length(rows)
        top += place_row!(result, top, blocks, starts[row]:starts[row+1]-1)
    end
    return result
end

function place_row!(result::Matrix, top::Int, blocks, which::UnitRange{Int})
    height = block_size(blocks[first(which)], 1)
    width = sum(i -> block_size(blocks[i], 2), which)
    if width != size(result, 2) || any(i -> block_size(blocks[i], 1) != height, which)
        throw(DimensionMismatch("the rows or columns of the arrays to be joined do not match"))
    end
    left = 0
    for i in which
        place_block!(result, top, left, blocks[i])
        left += block_size(blocks[i], 2)
    end
    return height
end

place_block!(result::Matrix, top::Int, left::Int, value) = (result[top+1, left+1] = value)

function place_block!(result::Matrix, top::Int, left::Int, block::AbstractArray)
    height = size(block, 1)
    for column in 0:size(block, 2)-1
        copyto!(result, (left + column) * size(result, 1) + top + 1, block, column * height + 1, height)
    end
end

# Joining all at once takes linear time, where folding would take quadratic.
function reduce(::typeof(vcat), blocks::AbstractVector{<:AbstractVector}; init = absent)
    init isa Absent || return isempty(blocks) ? init : vcat(init, reduce(vcat, blocks))
    isempty(blocks) && throw_empty()
    T = isconcretetype(eltype(blocks)) ? eltype(eltype(blocks)) : joined_type(blocks)
    return foldl(append!, blocks; init = T[])
end

function reduce(::typeof(hcat), blocks::AbstractVector{<:AbstractArray}; init = absent)
    init isa Absent || return foldl(hcat, blocks; init)
    return join_blocks(joined_type(blocks), (length(blocks),), blocks)
end

function stack(columns; dims::Integer = 2)
    matrix = reduce(hcat, [collect(column)::Vector for column in columns])
    return dims == 1 ? permutedims(matrix) : matrix
end
