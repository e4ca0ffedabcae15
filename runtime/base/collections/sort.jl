# Stable sorting, searching in sorted vectors, and permutations.
export sort, sort!, sortperm, sortperm!, issorted, partialsort, partialsort!, partialsortperm, searchsorted,
       searchsortedfirst, searchsortedlast, insorted, invperm, isperm, permute!, InsertionSort, MergeSort,
       QuickSort

# Every algorithm that can be asked for gives the stable order.
struct Algorithm{name} end
const InsertionSort = Algorithm{:InsertionSort}()
const MergeSort = Algorithm{:MergeSort}()
const QuickSort = Algorithm{:QuickSort}()

struct Ordering{L,B}
    less::L
    key::B
    reversed::Bool
end

const NaturalOrder = Ordering{typeof(isless),typeof(identity)}

@inline function comes_before(order::Ordering, a, b)
    x, y = order.key(a), order.key(b)
    return (order.reversed ? order.less(y, x) : order.less(x, y))::Bool
end

function insertion_sort!(data::Ptr, count::Int, order::Ordering)
    for i in 2:count
        element = Core.load(data, i)
        j = i
        while j > 1 && comes_before(order, element, Core.load(data, j - 1))
            Core.store(data, j, Core.load(data, j - 1))
            Core.store(data, j - 1, element)
            j -= 1
        end
    end
end

# The position of the median of three elements, from places that no ordinary pattern in the data will defeat.
function pivot_position(data::Ptr, count::Int, order::Ordering)
    third = count ÷ 3
    a = Core.multiply_high(mix(count % UInt64), third % UInt64) % Int + 1
    b, c = a + third, a + 2 * third
    comes_before(order, Core.load(data, b), Core.load(data, a)) && ((a, b) = (b, a))
    comes_before(order, Core.load(data, c), Core.load(data, b)) || return b
    return comes_before(order, Core.load(data, c), Core.load(data, a)) ? a : c
end

# Moves what belongs before the pivot to the front, keeping the order on each side, and gives the pivot's new
# position. Each element is stored on both sides and counted on one, since a branch could not be predicted.
function partition!(data::Ptr, count::Int, spare::Ptr, order::Ordering)
    position = pivot_position(data, count, order)
    pivot = Core.load(data, position)
    early = 0
    for i in 1:position-1
        element = Core.load(data, i)
        Core.store(data, early + 1, element)
        Core.store(spare, i - early, element)
        early += Int(!comes_before(order, pivot, element))
    end
    for i in position+1:count
        element = Core.load(data, i)
        Core.store(data, early + 1, element)
        Core.store(spare, i - early - 1, element)
        early += Int(comes_before(order, element, pivot))
    end
    Core.store(data, early + 1, pivot)
    move_cells(cell(data, early + 2), spare, count - early - 1)
    return early + 1
end

const SMALL_SORT = 16

# Recursion takes the shorter side, which bounds its depth.
function quick_sort!(data::Ptr, count::Int, spare::Ptr, order::Ordering)
    while count > SMALL_SORT
        middle = partition!(data, count, spare, order)
        if middle <= count - middle
            quick_sort!(data, middle - 1, spare, order)
            data, count = cell(data, middle + 1), count - middle
        else
            quick_sort!(cell(data, middle + 1), count - middle, spare, order)
            count = middle - 1
        end
    end
    return insertion_sort!(data, count, order)
end

function sort_by!(a::Vector{T}, order::Ordering) where {T}
    count = a.length
    if count <= SMALL_SORT
        insertion_sort!(a.data, count, order)
    elseif is_in_order(a, order)
        return a
    elseif all(i -> comes_before(order, a[i], a[i-1]), 2:count)
        # No two elements are equal, so reversing them is stable.
        reverse!(a)
    elseif order isa NaturalOrder && a isa Union{Vector{Int},Vector{Float64}}
        radix_sort!(a)
        order.reversed && reverse!(a)
    else
        # A comparison may throw while elements are set aside, so a copy is sorted.
        sorted = copy(a)
        quick_sort!(sorted.data, count, Core.allocate(T, count, Vector{T}), order)
        copyto!(a, sorted)
    end
    return a
end

sort_by!(a::AbstractVector, order::Ordering) = copyto!(a, sort_by!(collect(a), order))

sort!(a::AbstractVector; lt = isless, by = identity, rev::Bool = false, alg = MergeSort) =
    sort_by!(a, Ordering(lt, by, rev))

function sort!(a::AbstractMatrix; dims::Integer, lt = isless, by = identity, rev::Bool = false,
               alg = MergeSort)
    1 <= dims <= 2 || throw_argument("dimension out of range")
    foreach(line -> sort!(line; lt, by, rev), dims == 1 ? eachcol(a) : eachrow(a))
    return a
end

sort(a::AbstractArray; options...) = sort!(mutable_copy(a); options...)
sort(r::AbstractRange; options...) =
    !isempty(options) ? sort!(collect(r); options...) : step(r) < 0 ? reverse(r) : r
sort(t::Tuple; options...) = Tuple(sort!(collect(t); options...))

sortperm(a::AbstractVector; lt = isless, by = identity, rev::Bool = false, alg = MergeSort) =
    sort_by!(collect(1:length(a)), Ordering(lt, i -> by(a[i]), rev))
sortperm!(order::AbstractVector, a::AbstractVector; options...) = copy!(order, sortperm(a; options...))
partialsort!(a::AbstractVector, which; options...) = sort!(a; options...)[which]
partialsort(a::AbstractVector, which; options...) = sort(a; options...)[which]
partialsortperm(a::AbstractVector, which; options...) = sortperm(a; options...)[which]

issorted(iterable; lt = isless, by = identity, rev::Bool = false) =
    is_in_order(iterable, Ordering(lt, by, rev))

function is_in_order(iterable, order::Ordering)
    next = iterate(iterable)
    while next !== nothing
        previous = next[1]
        next = iterate(iterable, next[2])
        next !== nothing && comes_before(order, next[1], previous) && return false
    end
    return true
end

# The first index at which `is_early` fails, given that it holds for all elements before some point.
@inline function partition_point(is_early, a::AbstractVector)
    low, high = 1, length(a) + 1
    while low < high
        middle = (low + high) >>> 1
        early = is_early(@inbounds a[middle])
        low = ifelse(early, middle + 1, low)
        high = ifelse(early, high, middle)
    end
    return low
end

searchsortedfirst(a::AbstractVector, x; lt = isless, by = identity, rev::Bool = false) =
    partition_point(element -> comes_before(Ordering(lt, by, rev), element, x), a)
searchsortedlast(a::AbstractVector, x; lt = isless, by = identity, rev::Bool = false) =
    partition_point(element -> !comes_before(Ordering(lt, by, rev), x, element), a) - 1
searchsorted(a::AbstractVector, x; options...) =
    searchsortedfirst(a, x; options...):searchsortedlast(a, x; options...)
insorted(x, a::AbstractVector; options...) = !isempty(searchsorted(a, x; options...))

isperm(order) = all(in(1:length(order)), order) && allunique(order)
permute!(a::AbstractVector, order::AbstractVector) = copyto!(a, a[order])

function invperm(order::AbstractVector)
    isperm(order) || throw_argument("argument is not a permutation")
    inverse = similar(order)
    inverse[order] = 1:length(order)
    return inverse
end
