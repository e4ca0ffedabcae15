# Growing and shrinking vectors. Both ends take constant time on average.
export push!, pop!, pushfirst!, popfirst!, popat!, append!, prepend!, insert!, deleteat!, keepat!, splice!,
       resize!, empty!, sizehint!, filter!

@noinline function reallocate!(a::DenseVector{T}, front::Int, capacity::Int) where {T}
    data = cell(Core.allocate(T, front + capacity, typeof(a)), front + 1)
    move_cells(data, a.data, a.length)
    a.data = data
    a.capacity = capacity
    a.front = front
    return nothing
end

# Small vectors grow fourfold, since their cost is in the number of allocations.
grown(count::Int) = count < 8 ? 8 : count < 512 ? 4 * count : 2 * count

# A queue slides back into the room that it has left behind, once that is twice its size and worth a call.
@noinline function make_room!(a::DenseVector, needed::Int)
    if a.front < max(2 * a.length, needed - a.capacity)
        return reallocate!(a, min(a.front, a.length >> 1), max(needed, grown(a.length)))
    end
    a.front < 32 && return reallocate!(a, 0, max(needed, grown(a.front + a.capacity)))
    count, freed = a.length, a.front
    move_front!(a, -freed)
    move_cells(a.data, cell(a.data, freed + 1), count)
    shrink_to!(a, count)
    return nothing
end

@inline function grow_end!(a::DenseVector, count::Int)
    needed = a.length + count
    needed > a.capacity && make_room!(a, needed)
    a.length = needed
    return nothing
end

@inline function grow_front!(a::DenseVector, count::Int)
    count > a.front && reallocate!(a, count + max(a.length, 8), min(a.capacity, 2 * a.length + 8))
    move_front!(a, -count)
    return nothing
end

@inline function move_front!(a::DenseVector, count::Int)
    a.data = cell(a.data, count + 1)
    a.front += count
    a.capacity -= count
    a.length -= count
    return nothing
end

@inline function shrink_to!(a::DenseVector, count::Int)
    forget_cells(cell(a.data, count + 1), a.length - count)
    a.length = count
    return a
end

@inline function push!(a::DenseVector{T}, value) where {T}
    element = value isa T ? value : convert(T, value)::T
    count = Core.add(a.length, 1)
    Core.less(a.capacity, count) && make_room!(a, count)
    Core.store(a.data, count, element)
    a.length = count
    return a
end

push!(collection, a, b, rest...) = fold_tuple(push!, collection, (a, b, rest...))
pushfirst!(collection, a, b, rest...) = fold_tuple(pushfirst!, collection, reverse((a, b, rest...)))
push!(a::DenseVector) = a

function pushfirst!(a::DenseVector{T}, value) where {T}
    element = convert(T, value)::T
    grow_front!(a, 1)
    Core.store(a.data, 1, element)
    return a
end

@inline function pop!(a::DenseVector)
    count = a.length
    count <= 0 && throw_argument("array must be non-empty")
    element = Core.load(a.data, count)
    shrink_to!(a, count - 1)
    return element
end

@inline function popfirst!(a::DenseVector)
    a.length <= 0 && throw_argument("array must be non-empty")
    element = Core.load(a.data, 1)
    forget_cells(a.data, 1)
    move_front!(a, 1)
    return element
end

popat!(a::DenseVector, i::Integer) = (element = a[i]; deleteat!(a, i); element)
popat!(a::DenseVector, i::Integer, default) = 1 <= i <= a.length ? popat!(a, i) : default
empty!(a::DenseVector) = shrink_to!(a, 0)

function resize!(a::DenseVector, count::Integer)
    count < 0 && throw_argument("new length must be ≥ 0")
    count <= a.length && return shrink_to!(a, Int(count))
    grow_end!(a, Int(count) - a.length)
    return a
end

function sizehint!(a::DenseVector, count::Integer)
    count > a.capacity && reallocate!(a, 0, Int(count))
    return a
end

function append!(a::DenseVector{T}, values) where {T}
    if values isa DenseArray{T}
        count = values.length
        grow_end!(a, count)
        move_cells(cell(a.data, a.length - count + 1), values.data, count)
    else
        for value in values
            push!(a, value)
        end
    end
    return a
end

append!(a::DenseVector, first, second, rest...) = fold_tuple(append!, a, (first, second, rest...))
prepend!(a::DenseVector, values) = (splice!(a, 1:0, values); a)

# Makes the `removed` cells from `start` into `added` cells, by moving the shorter side of the vector.
function resize_gap!(a::DenseVector, start::Int, removed::Int, added::Int)
    before, after = start - 1, a.length - start - removed + 1
    change = added - removed
    if before < after
        change > 0 && grow_front!(a, change)
        move_cells(cell(a.data, 1 + max(-change, 0)), cell(a.data, 1 + max(change, 0)), before)
        change < 0 && (forget_cells(a.data, -change); move_front!(a, -change))
    else
        change > 0 && grow_end!(a, change)
        move_cells(cell(a.data, start + added), cell(a.data, start + removed), after)
        change < 0 && shrink_to!(a, a.length + change)
    end
    return a
end

function insert!(a::DenseVector{T}, i::Integer, value) where {T}
    element = convert(T, value)::T
    1 <= i <= a.length + 1 || throw_bounds(a, i)
    return setindex!(resize_gap!(a, Int(i), 0, 1), element, i)
end

deleteat!(a::DenseVector, i::Integer) = deleteat!(a, i:i)

function deleteat!(a::DenseVector, range::AbstractUnitRange)
    checkbounds(a, range)
    return isempty(range) ? a : resize_gap!(a, Int(first(range)), length(range), 0)
end

function checked_positions(a::DenseVector, indices)
    positions = checked_indices(a, (collect(indices),))[1]
    issorted(positions; lt = <=) || throw_argument("indices must be unique and sorted")
    return positions
end

function deleteat!(a::DenseVector, indices)
    keep = fill(true, a.length)
    for i in checked_positions(a, indices)
        keep[i] = false
    end
    return keepat!(a, keep)
end

keepat!(a::DenseVector, indices) = copy!(a, a[checked_positions(a, indices)])
keepat!(a::DenseVector, i::Integer) = keepat!(a, i:i)
splice!(a::DenseVector, i::Integer, values = ()) = splice!(a, i:i, values)[1]

function splice!(a::DenseVector{T}, range::AbstractUnitRange, values = ()) where {T}
    1 <= first(range) && last(range) <= a.length || throw_bounds(a, (range,))
    removed = a[range]
    added = append!(T[], values)
    copyto!(resize_gap!(a, Int(first(range)), length(range), length(added)), first(range), added)
    return removed
end

function filter!(keep, a::DenseVector)
    count = 0
    for element in a
        if keep(element)
            count += 1
            a[count] = element
        end
    end
    return resize!(a, count)
end

# Each element is stored and only the kept ones are counted, since a branch could not be predicted.
function filter(keep, a::AbstractArray{T}) where {T}
    room = length(a)
    result = similar(a, T, (room,))
    count = 0
    for i in 1:room
        element = a[i]
        @inbounds result[count+1] = element
        count += Int(keep(element)::Bool)
    end
    return room > 64 && count < room ÷ 4 ? result[1:count] : resize!(result, count)
end
