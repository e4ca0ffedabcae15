# Generic containers that follow Base's protocols. Argument: the number of operations.

import Base: getindex, setindex!, haskey, isempty, iterate, length, push!, popfirst!

# A queue in a ring that doubles when it is full.
mutable struct Ring{T}
    slots::Vector{T}
    head::Int
    count::Int
end
Ring{T}() where {T} = Ring{T}(Vector{T}(undef, 4), 1, 0)

length(r::Ring) = r.count
isempty(r::Ring) = r.count == 0
Base.eltype(::Type{Ring{T}}) where {T} = T
Base.lastindex(r::Ring) = r.count
getindex(r::Ring, i::Integer) = 1 <= i <= r.count ? r.slots[mod1(r.head + i - 1, length(r.slots))] : throw(BoundsError(r, i))
iterate(r::Ring, i = 1) = i > r.count ? nothing : (r[i], i + 1)

function push!(r::Ring{T}, item) where {T}
    if r.count == length(r.slots)
        r.slots, r.head = resize!(collect(r), 2r.count), 1
    end
    r.slots[mod1(r.head + r.count, length(r.slots))] = convert(T, item)
    r.count += 1
    r
end

function popfirst!(r::Ring)
    item = r[1]
    r.head = mod1(r.head + 1, length(r.slots))
    r.count -= 1
    item
end

# An ordered map in a balanced tree.
mutable struct Branch{K,V}
    key::K
    value::V
    height::Int
    left::Union{Branch{K,V},Nothing}
    right::Union{Branch{K,V},Nothing}
end

mutable struct TreeMap{K,V}
    root::Union{Nothing,Branch{K,V}}
    TreeMap{K,V}() where {K,V} = new{K,V}(nothing)
end

height(::Nothing) = 0
height(b::Branch) = b.height
lean(b::Branch) = height(b.left) - height(b.right)
measure!(b::Branch) = (b.height = 1 + max(height(b.left), height(b.right)); b)

function turn_right!(b)
    top = b.left
    b.left, top.right = top.right, b
    measure!(b); measure!(top)
end

function turn_left!(b)
    top = b.right
    b.right, top.left = top.left, b
    measure!(b); measure!(top)
end

insert(::Nothing, key::K, value::V) where {K,V} = Branch{K,V}(key, value, 1, nothing, nothing)
function insert(b::Branch{K,V}, key::K, value::V) where {K,V}
    if isless(key, b.key)
        b.left = insert(b.left, key, value)
    elseif isless(b.key, key)
        b.right = insert(b.right, key, value)
    else
        b.value = value
    end
    if lean(b) > 1
        lean(b.left) < 0 && (b.left = turn_left!(b.left))
        return turn_right!(b)
    elseif lean(b) < -1
        lean(b.right) > 0 && (b.right = turn_right!(b.right))
        return turn_left!(b)
    end
    measure!(b)
end

function locate(map::TreeMap, key)
    b = map.root
    while b !== nothing && b.key != key
        b = isless(key, b.key) ? b.left : b.right
    end
    b
end

haskey(map::TreeMap, key) = locate(map, key) !== nothing
getindex(map::TreeMap, key) = haskey(map, key) ? locate(map, key).value : throw(KeyError(key))
setindex!(map::TreeMap{K,V}, value, key) where {K,V} = (map.root = insert(map.root, convert(K, key), convert(V, value)))

walk(f, ::Nothing) = nothing
walk(f, b::Branch) = (walk(f, b.left); f(b.key, b.value); walk(f, b.right))

function entries(map::TreeMap{K,V}) where {K,V}
    found = Pair{K,V}[]
    walk((k, v) -> push!(found, k => v), map.root)
    found
end

# A key with an order, an equality and a hash of its own.
struct Version{T<:Integer}
    major::T
    minor::T
end
Base.isless(a::Version, b::Version) = (a.major, a.minor) < (b.major, b.minor)
Base.:(==)(a::Version, b::Version) = a.major == b.major && a.minor == b.minor
Base.hash(v::Version, h::UInt) = hash((Int(v.major), Int(v.minor)), h)

function main(n)
    window = Ring{Float64}()
    peak = 0.0
    for i in 1:n
        push!(window, i * 37 % 101)
        length(window) > 6 && popfirst!(window)
        peak = max(peak, sum(window) / length(window))
    end
    println(typeof(window), " ", collect(window), " last ", window[end], " peak ", round(peak, digits = 2), " ", 0 in window)

    counts = TreeMap{Int,Int}()
    for i in 1:n
        key = i * i % (n + 1)
        haskey(counts, key) ? (counts[key] += 1) : (counts[key] = 1)
    end
    listed = entries(counts)
    println(length(listed), " keys, height ", height(counts.root), ", sorted ", issorted(listed, by = first), ": ", listed[1:4])

    notes = TreeMap{Version{Int},String}()
    for (major, minor, note) in [(1, 10, "tenth"), (0, 9, "beta"), (1, 2, "second"), (0, 9, "last beta")]
        notes[Version(major, minor)] = note
    end
    foreach(println, entries(notes))
    println(length(Set([Version(1, 2), Version{Int32}(1, 2), Version(0x02, 0x01)])), " ", maximum(map(first, entries(notes))))
    for attempt in (() -> notes[Version(3, 0)], () -> window[7], () -> push!(Ring{Int}(), 2.5))
        try attempt() catch e; println(typeof(e)) end
    end
end

main(isempty(ARGS) ? 2000 : parse(Int, ARGS[1]))
