# Stable sorting, searching in sorted vectors, and permutations.
export sort, sort!, sortperm, sortperm!, issorted, partialsort, partialsort!, partialsortperm, searchsorted,
       searchsortedfirst, searchsortedlast, insorted, invperm, isperm, permute!, InsertionSort, MergeSort, QuickSort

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
            j -= 1
        end
        Core.store(data, j, element)
    end
end

# Merges the sorted runs data[1:half] and data[half+1:count]. The choice is made without a branch, which the
# processor could not predict.
function merge_runs!(data::Ptr, half::Int, count::Int, spare::Ptr, order::Ordering)
    move_cells(spare, data, half)
    left, right = 1, half + 1
    try
        while (left <= half) & (right <= count)
            a, b = Core.load(spare, left), Core.load(data, right)
            takes_right = comes_before(order, b, a)
            Core.store(data, left + right - half - 1, ifelse(takes_right, b, a))
            right += Int(takes_right)
            left += Int(!takes_right)
        end
    finally
        move_cells(cell(data, left + right - half - 1), cell(spare, left), half - left + 1)
    end
end

function merge_sort!(data::Ptr, count::Int, spare::Ptr, order::Ordering)
    count <= 12 && return insertion_sort!(data, count, order)
    half = count >> 1
    merge_sort!(data, half, spare, order)
    merge_sort!(cell(data, half + 1), count - half, spare, order)
    if comes_before(order, Core.load(data, half + 1), Core.load(data, half))
        merge_runs!(data, half, count, spare, order)
    end
    return nothing
end

function sort_by!(a::Vector{T}, order::Ordering) where {T}
    count = a.length
    if order isa Ordering{typeof(isless),typeof(identity)} && (T === Int || T === Float64)
        ccall(:words_sort, Nothing, (Bytes, Int, Bool, Bool), a.data, count, T === Float64, order.reversed)
    elseif count <= 12
        insertion_sort!(a.data, count, order)
    else
        merge_sort!(a.data, count, Core.allocate(T, count >> 1, Vector{T}), order)
    end
    return a
end

sort_by!(a::AbstractVector, order::Ordering) = copyto!(a, sort_by!(collect(a), order))

sort!(a::AbstractVector; lt = isless, by = identity, rev::Bool = false, alg = MergeSort) = sort_by!(a, Ordering(lt, by, rev))

function sort!(a::AbstractMatrix; dims::Integer, lt = isless, by = identity, rev::Bool = false, alg = MergeSort)
    1 <= dims <= 2 || throw_argument("dimension out of range")
    foreach(line -> sort!(line; lt, by, rev), dims == 1 ? eachcol(a) : eachrow(a))
    return a
end

sort(a::AbstractArray; options...) = sort!(mutable_copy(a); options...)
sort(r::AbstractRange; options...) = !isempty(options) ? sort!(collect(r); options...) : step(r) < 0 ? reverse(r) : r
sort(t::Tuple; options...) = Tuple(sort!(collect(t); options...))

sortperm(a::AbstractVector; lt = isless, by = identity, rev::Bool = false, alg = MergeSort) =
    sort_by!(collect(1:length(a)), Ordering(lt, i -> by(a[i]), rev))
sortperm!(order::AbstractVector, a::AbstractVector; options...) = copy!(order, sortperm(a; options...))
partialsort!(a::AbstractVector, which; options...) = sort!(a; options...)[which]
partialsort(a::AbstractVector, which; options...) = sort(a; options...)[which]
partialsortperm(a::AbstractVector, which; options...) = sortperm(a; options...)[which]

function issorted(iterable; lt = isless, by = identity, rev::Bool = false)
    order = Ordering(lt, by, rev)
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
searchsorted(a::AbstractVector, x; options...) = searchsortedfirst(a, x; options...):searchsortedlast(a, x; options...)
insorted(x, a::AbstractVector; options...) = !isempty(searchsorted(a, x; options...))

isperm(order) = all(in(1:length(order)), order) && allunique(order)
permute!(a::AbstractVector, order::AbstractVector) = copyto!(a, a[order])

function invperm(order::AbstractVector)
    isperm(order) || throw_argument("argument is not a permutation")
    inverse = similar(order)
    inverse[order] = 1:length(order)
    return inverse
end
