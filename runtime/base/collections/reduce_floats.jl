# Reductions of arrays of floats, written so that they use vector instructions.

# Lanes are partial sums: one float, or a pair of lanes that lie side by side in the array.
doubled(lanes) = (lanes, lanes)
@inline lane_count(lanes) = lanes isa Tuple ? 2 * lane_count(lanes[1]) : 1

@inline add_lanes(a::BitFloat, b::BitFloat) = a + b
@inline add_lanes(a::Tuple, b::Tuple) = (add_lanes(a[1], b[1]), add_lanes(a[2], b[2]))
@inline add_elements(f, total::BitFloat, data::Ptr, i::Int) = total + f(Core.load(data, i))
@inline add_elements(f, lanes::Tuple, data::Ptr, i::Int) =
    (add_elements(f, lanes[1], data, i), add_elements(f, lanes[2], data, i + lane_count(lanes[1])))
@inline starting_with(x::BitFloat, lanes) = lanes isa Tuple ? (starting_with(x, lanes[1]), lanes[2]) : x
@inline total_of(lanes) = lanes isa Tuple ? total_of(add_lanes(lanes[1], lanes[2])) : lanes

# Four sets of lanes, and then what is left over.
function sum_in_lanes(f, data::Ptr, count::Int, empty::Tuple)
    width = lane_count(empty)
    a = starting_with(f(Core.load(data, 1)) + f(Core.load(data, 2)), empty)
    b = c = d = empty
    i = 3
    while i + 4 * width - 1 <= count
        a = add_elements(f, a, data, i)
        b = add_elements(f, b, data, i + width)
        c = add_elements(f, c, data, i + 2 * width)
        d = add_elements(f, d, data, i + 3 * width)
        i += 4 * width
    end
    total = total_of(add_lanes(add_lanes(add_lanes(a, b), c), d))
    for rest in i:count
        total += f(Core.load(data, rest))
    end
    return total
end

# The last digits of Julia's sum depend on how wide the processor's vectors are, so this adds in the same
# order.
function fold_block(f::Union{typeof(identity),typeof(abs),typeof(abs2)},
                    operator::Union{typeof(+),typeof(add_sum)},
                    a::Array{F}, start::Int, stop::Int) where {F<:BitFloat}
    count = stop - start + 1
    count < 18 && return fold_in_order(f, operator, a, start, stop)
    narrow = doubled(doubled(F === Float64 ? -0.0 : doubled(-0f0)))
    ccall(:prefers_wide_vectors, Bool, ()) &&
        return sum_in_lanes(f, cell(a.data, start), count, doubled(narrow))
    return sum_in_lanes(f, cell(a.data, start), count, narrow)
end

# Compares the floats as integers, among which any NaN lies beyond one of the infinities.
function fold_array(::typeof(identity), operator::Union{typeof(max),typeof(min)}, a::Array{F}) where {F<:BitFloat}
    isempty(a) && throw_empty()
    least, greatest = typemax(Int), typemin(Int)
    for x in a
        key = ordinal(Float64(x))
        least = min(least, key)
        greatest = max(greatest, key)
    end
    (least < ordinal(-Inf) || greatest > ordinal(Inf)) && return F(NaN)
    return F(from_ordinal(operator(least, greatest)))
end
