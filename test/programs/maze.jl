# Carves a maze, then searches it breadth first and with A*.
# slow modes: no all
mutable struct Lcg
    state::UInt64
end
function next!(r::Lcg, n::Int)
    r.state = r.state * 0x5851f42d4c957f2d + 0x14057b7ef767814f
    Int((r.state >> 33) % n) + 1
end

const DIRS = [(0, 1), (1, 0), (0, -1), (-1, 0)]

function carve(n, rng)
    grid = fill('#', 2n + 1, 2n + 1)
    stack = [(2, 2)]
    grid[2, 2] = ' '
    while !isempty(stack)
        r, c = stack[end]
        options = [(dr, dc) for (dr, dc) in DIRS if 1 < r + 2dr <= 2n && 1 < c + 2dc <= 2n && grid[r+2dr, c+2dc] == '#']
        if isempty(options)
            pop!(stack)
            continue
        end
        dr, dc = options[next!(rng, length(options))]
        grid[r+dr, c+dc] = grid[r+2dr, c+2dc] = ' '
        push!(stack, (r + 2dr, c + 2dc))
    end
    grid
end

function bfs(grid, start, goal)
    dist = Dict(start => 0)
    queue = [start]
    while !isempty(queue)
        here = popfirst!(queue)
        here == goal && return dist[here]
        for d in DIRS
            there = (here[1] + d[1], here[2] + d[2])
            if grid[there...] != '#' && !haskey(dist, there)
                dist[there] = dist[here] + 1
                push!(queue, there)
            end
        end
    end
    nothing
end

function astar(grid, start, goal)
    h(p) = sum(abs, map(-, p, goal))
    open = [(h(start), 0, start)]
    closed = Set{Tuple{Int,Int}}()
    while !isempty(open)
        _, g, p = pop!(open)
        p == goal && return g, length(closed)
        p in closed && continue
        push!(closed, p)
        for d in DIRS
            q = map(+, p, d)
            grid[q[1], q[2]] == '#' && continue
            item = (g + 1 + h(q), g + 1, q)
            insert!(open, searchsortedfirst(open, item, rev = true), item)
        end
    end
    error("no path")
end

function flood(grid)
    seen = falses(size(grid))
    queue = [CartesianIndex(2, 2)]
    seen[2, 2] = true
    while !isempty(queue)
        p = popfirst!(queue)
        for d in DIRS
            q = p + CartesianIndex(d)
            (grid[q] == '#' || seen[q]) && continue
            seen[q] = true
            push!(queue, q)
        end
    end
    count(seen)
end

function main()
    rng = Lcg(42)
    small = carve(6, rng)
    foreach(row -> println(String(collect(row))), eachrow(small))
    for n in (100, 400)
        grid = carve(n, rng)
        goal = (2n, 2n)
        println("n=$n bfs=$(bfs(grid, (2, 2), goal)) astar=$(astar(grid, (2, 2), goal)) open=$(sum(flood(grid) for _ in 1:10))")
    end
end
main()
