# Kernels that allocate, hash and dispatch.
include("timing.jl")

make_word(i::Int)::String = string("w", (i * 7919) % 5003, isodd(i) ? "x" : "yé")

build_strings(n::Int)::Int = sum(i -> length("item $i: $(make_word(i))"), 1:n)

function split_and_join(n::Int)::Int
    text = join((make_word(i) for i in 1:1000), " ")
    return sum(_ -> ncodeunits(join(map(uppercase, split(replace(text, "x" => "zz"))), ",")), 1:n)
end

function scan_characters(n::Int)::Int
    text = repeat("A naïve line, with 3 commas, or 4, of text.\n", n)
    return count(isletter, text) + count(isdigit, text) + count(==(','), text)
end

function count_words(n::Int)::Int
    words = [make_word(i) for i in 1:20_000]
    counts = Dict{String,Int}()
    for _ in 1:n, word in words
        counts[word] = get(counts, word, 0) + 1
    end
    return length(counts) + maximum(values(counts))
end

function churn_integers(n::Int)::Int
    table, x = Dict{Int,Int}(), 1
    for i in 1:n
        x = scramble(x)
        key = x >>> 46
        haskey(table, key) && isodd(i) ? delete!(table, key) : (table[key] = i)
    end
    return length(table)
end

visit_tuples(n::Int)::Int = length(Set((i * i % 499, i % 307) for i in 1:n))

struct Tree
    left::Union{Tree,Nothing}
    right::Union{Tree,Nothing}
end

grow(depth::Int)::Tree = depth == 0 ? Tree(nothing, nothing) : Tree(grow(depth - 1), grow(depth - 1))
count_nodes(::Nothing)::Int = 0
count_nodes(tree::Tree)::Int = 1 + count_nodes(tree.left) + count_nodes(tree.right)
trees(n::Int)::Int = sum(_ -> count_nodes(grow(14)), 1:n)

function small_vectors(n::Int)::Int
    recent = [Int[] for _ in 1:64]
    for i in 1:n
        recent[i%64+1] = push!([i, i + 1], i + 2)
    end
    return sum(sum, recent)
end

abstract type Shape end
struct Square <: Shape
    side::Int
end
struct Oblong <: Shape
    width::Int
    height::Int
end
struct Triangle <: Shape
    base::Int
    height::Int
end
struct Frame <: Shape
    outer::Shape
    inner::Shape
end
struct Dot <: Shape end

area(shape::Square)::Int = shape.side^2
area(shape::Oblong)::Int = shape.width * shape.height
area(shape::Triangle)::Int = shape.base * shape.height ÷ 2
area(shape::Frame)::Int = area(shape.outer) - area(shape.inner)
area(::Dot)::Int = 0

function dispatch_shapes(n::Int)::Int
    shapes = Shape[(Square(i), Oblong(i, 3), Triangle(i, 4), Frame(Square(i), Dot()), Dot())[mod1(scramble(i) >> 40, 5)] for i in 1:1000]
    total = 0
    for _ in 1:n, shape in shapes
        total += area(shape)
    end
    return total
end

# Meant to be generic: nothing is known about the items.
function untyped_sum(n::Int)::Int
    items = Any[isodd(i) ? i : i / 2 for i in 1:1000]
    total = 0
    for _ in 1:n, item in items
        total += item * 2
    end
    return round(Int, total)
end

time_kernel("interpolation", build_strings, 200_000)
time_kernel("split_join", split_and_join, 150)
time_kernel("characters", scan_characters, 100_000)
time_kernel("string_keys", count_words, 40)
time_kernel("integer_keys", churn_integers, 1_000_000)
time_kernel("tuple_set", visit_tuples, 1_000_000)
time_kernel("trees", trees, 100)
time_kernel("small_vectors", small_vectors, 500_000)
time_kernel("abstract_calls", dispatch_shapes, 1500)
time_kernel("untyped_sum", untyped_sum, 800)
