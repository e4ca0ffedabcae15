# Shortest paths, components, a spanning tree and a build order on a random graph. Argument: the number of vertices.

struct Edge
    from::Int
    to::Int
    weight::Int
end

struct Graph
    neighbours::Vector{Vector{Tuple{Int,Int}}}
    edges::Vector{Edge}
    Graph(n::Integer) = new([Tuple{Int,Int}[] for _ in 1:n], Edge[])
end

Base.length(g::Graph) = length(g.neighbours)

function connect!(g::Graph, u, v, weight)
    push!(g.neighbours[u], (v, weight))
    push!(g.neighbours[v], (u, weight))
    push!(g.edges, Edge(u, v, weight))
    return g
end

const seed = Ref(7)
roll(n) = (seed[] = (seed[] * 48271) % 2147483647; seed[] % n + 1)

function heap_push!(heap, item)
    push!(heap, item)
    i = length(heap)
    while i > 1 && heap[i] < heap[i>>1]
        heap[i], heap[i>>1] = heap[i>>1], heap[i]
        i >>= 1
    end
end

function heap_pop!(heap)
    least = heap[1]
    heap[1] = heap[end]
    pop!(heap)
    i = 1
    while (child = 2i) <= length(heap)
        child < length(heap) && heap[child+1] < heap[child] && (child += 1)
        heap[child] < heap[i] || break
        heap[i], heap[child] = heap[child], heap[i]
        i = child
    end
    return least
end

function dijkstra(g::Graph, source::Int)
    distance = fill(typemax(Int), length(g))
    previous = zeros(Int, length(g))
    distance[source] = 0
    heap = [(0, source)]
    while !isempty(heap)
        d, u = heap_pop!(heap)
        d > distance[u] && continue
        for (v, w) in g.neighbours[u]
            if d + w < distance[v]
                distance[v], previous[v] = d + w, u
                heap_push!(heap, (d + w, v))
            end
        end
    end
    return distance, previous
end

function component_sizes(g::Graph)
    seen = Set{Int}()
    sizes = Int[]
    for start in 1:length(g)
        start ∈ seen && continue
        queue, members = [start], 0
        push!(seen, start)
        while !isempty(queue)
            members += 1
            for (v, _) in g.neighbours[popfirst!(queue)]
                v in seen || (push!(seen, v); push!(queue, v))
            end
        end
        push!(sizes, members)
    end
    sort(sizes, rev = true)
end

function spanning_weight(g::Graph)
    parent = collect(1:length(g))
    root(v) = parent[v] == v ? v : (parent[v] = root(parent[v]))
    total = 0
    for e in sort(g.edges; lt = (a, b) -> a.weight < b.weight)
        a, b = root(e.from), root(e.to)
        if a != b
            parent[max(a, b)] = min(a, b)
            total += e.weight
        end
    end
    total
end

function build_order(needs::Dict{Symbol,Vector{Symbol}})
    order, state = Symbol[], Dict{Symbol,Symbol}()
    function visit(name)
        get(state, name, :new) === :open && error("cycle through $name")
        haskey(state, name) && return
        state[name] = :open
        foreach(visit, get(needs, name, Symbol[]))
        state[name] = :done
        push!(order, name)
    end
    foreach(visit, sort(collect(keys(needs))))
    order
end

n = isempty(ARGS) ? 1500 : parse(Int, ARGS[1])
g = Graph(n)
for _ in 1:2n
    connect!(g, roll(n), roll(n), roll(100))
end
distance, previous = dijkstra(g, 1)
reachable = findall(<(typemax(Int)), distance)
farthest = reachable[argmax(distance[reachable])]
path = [farthest]
while previous[path[1]] != 0
    pushfirst!(path, previous[path[1]])
end
println("reached $(length(reachable)) of $n; farthest at $(distance[farthest]): ", join(path, " → "))
sizes = component_sizes(g)
println(length(sizes), " components, the largest ", sizes[1:min(3, end)])
println("spanning forest weighs ", spanning_weight(g), "; degrees span ", extrema(length, g.neighbours))

needs = Dict(:app => [:net, :ui], :ui => [:core, :fonts], :net => [:core], :docs => Symbol[])
println(build_order(needs))
needs[:core] = [:app]
try
    build_order(needs)
catch e
    println(typeof(e), ": ", e.msg)
end
