# Reductions of arrays of floats, written so that they use vector instructions.

# Lanes are partial sums: one float, or a pair of lanes that lie side by side in the array.
doubled(lanes) = (lanes, lanes)
@inline lane_count(lanes) = lanes isa Tuple ? 2 * lane_count(lanes[1]) : 1

@inline add_lanes(a::BitFloat, b::BitFloat) = a + b
@inline add_lanes(a::Tuple, b::Tuple) = (add_lanes(a[1], b[1]), add_lanes(a[2], b[2]))
@inline add_terms(term, total::BitFloat, i::Int) = total + term(i)
@inline add_terms(term, lanes::Tuple, i::Int) =
    (add_terms(term, lanes[1], i), add_terms(term, lanes[2], i + lane_count(lanes[1])))
@inline starting_with(x::BitFloat, lanes) = lanes isa Tuple ? (starting_with(x, lanes[1]), lanes[2]) : x
@inline total_of(lanes) = lanes isa Tuple ? total_of(add_lanes(lanes[1], lanes[2])) : lanes

# Four sets of lanes, and then what is left over. After sets of 16 lanes, that is first taken 8 at a time.
function sum_in_lanes(term, count::Int, empty::Tuple)
    width = lane_count(empty)
    a = starting_with(term(1) + term(2), empty)
    b = c = d = empty
    i = 3
    while i + 4 * width - 1 <= count
        a = add_terms(term, a, i)
        b = add_terms(term, b, i + width)
        c = add_terms(term, c, i + 2 * width)
        d = add_terms(term, d, i + 3 * width)
        i += 4 * width
    end
    total = total_of(add_lanes(add_lanes(add_lanes(a, b), c), d))
    if width == 16
        half = starting_with(total, empty[1])
        while i + 7 <= count
            half = add_terms(term, half, i)
            i += 8
        end
        total = total_of(half)
    end
    for rest in i:count
        total += term(rest)
    end
    return total
end

# The last digits of Julia's sum depend on how wide the processor's vectors are, so this adds in the same
# order.
@inline function sum_terms(term, count::Int, ::Type{F}) where {F<:BitFloat}
    narrow = doubled(doubled(F === Float64 ? -0.0 : doubled(-0f0)))
    return sum_in_lanes(term, count, ccall(:prefers_wide_vectors, Bool, ()) ? doubled(narrow) : narrow)
end

const Adding = Union{typeof(+),typeof(add_sum)}

function fold_block(f::Union{typeof(identity),typeof(abs),typeof(abs2)}, operator::Adding, a::Array{F}, start::Int,
                    stop::Int) where {F<:BitFloat}
    stop - start < 15 && return fold_in_order(f, operator, a, start, stop)
    data = cell(a.data, start)
    return sum_terms(i -> f(Core.load(data, i)), stop - start + 1, F)
end

# The last element of a range does not follow from the formula.
function fold_block(f, operator::Adding, r::FloatRange, start::Int, stop::Int)
    F = Core.return_type(typeof(f), Float64)
    stop - start >= 17 && r.is_simple && stop < r.len && (F === Float64 || F === Float32) ||
        return fold_in_order(f, operator, r, start, stop)
    origin, stride, scale = r.origin.hi + r.stride.hi * (start - 2), r.stride.hi, r.scale
    return sum_terms(i -> (@inline; f((origin + stride * Float64(i)) / scale)), stop - start + 1, F)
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
