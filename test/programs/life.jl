# The game of life twice over, on a matrix and on a set, as a script with globals. Argument: generations.

generations = 24
if !isempty(ARGS)
    generations = parse(Int, first(ARGS))
end

const ROWS, COLUMNS = 16, 24
const AROUND = [(dr, dc) for dr in -1:1 for dc in -1:1 if (dr, dc) != (0, 0)]

picture = """
    .#..........
    ..#......##.
    ###.....##..
    .........#..
    """

function cells_of(picture; top = 0, left = 0)
    cells = Tuple{Int,Int}[]
    for (r, line) in enumerate(split(picture, "\n", keepempty = false)), (c, mark) in enumerate(line)
        mark == '#' && push!(cells, (r + top, c + left))
    end
    return cells
end

wrapped(r, c) = (mod1(r, ROWS), mod1(c, COLUMNS))

function step!(next::Matrix{Bool}, grid::Matrix{Bool})
    for c in axes(grid, 2), r in axes(grid, 1)
        alive = 0
        for (dr, dc) in AROUND
            alive += grid[wrapped(r + dr, c + dc)...]
        end
        next[r, c] = alive == 3 || (alive == 2 && grid[r, c])
    end
    return next
end

function successor(cells::Set{Tuple{Int,Int}})
    votes = Dict{Tuple{Int,Int},Int}()
    for (r, c) in cells, (dr, dc) in AROUND
        place = wrapped(r + dr, c + dc)
        votes[place] = get(votes, place, 0) + 1
    end
    Set{Tuple{Int,Int}}(place for (place, n) in votes if n == 3 || n == 2 && place ∈ cells)
end

function draw(grid)
    println('┌', '─'^size(grid, 2), '┐')
    for r in 1:size(grid, 1)
        println('│', join(cell ? '█' : ' ' for cell in grid[r, :]), '│')
    end
    println('└', '─'^size(grid, 2), '┘')
end

function flood!(grid, r, c)
    grid[r, c] || return 0
    grid[r, c] = false
    1 + sum(flood!(grid, wrapped(r + dr, c + dc)...) for (dr, dc) in AROUND)
end

function period(cells; limit = 8)
    seen = [cells]
    for _ in 1:limit
        cells = successor(cells)
        earlier = findfirst(==(cells), seen)
        earlier === nothing || return length(seen) - earlier + 1
        push!(seen, cells)
    end
end

cells = Set(cells_of(picture, top = 4, left = 5))
grid = [(r, c) in cells for r in 1:ROWS, c in 1:COLUMNS]
spare = copy(grid)
populations = Int[]
births = 0

for generation in 1:generations
    global grid, spare, cells, births
    grid, spare = step!(spare, grid), grid
    before = cells
    cells = successor(cells)
    births += length(setdiff(cells, before))
    @assert count(grid) == length(cells)
    push!(populations, sum(grid))
end

draw(grid)
println("populations ", populations[begin:4:min(end, 40)], ", births ", births)
println("agree: ", all(grid[r, c] for (r, c) in cells), ", first cell ", minimum(cells))

scratch = copy(grid)
islands = filter(!iszero, [flood!(scratch, r, c) for r in 1:ROWS for c in 1:COLUMNS])
println("islands ", sort(islands), ", any left: ", any(scratch))

for (name, shape) in ["block" => "##\n##", "blinker" => "###", "glider" => ".#.\n..#\n###"]
    println(name, ": period ", something(period(Set(cells_of(shape; top = 3, left = 3))), "not found"))
end
