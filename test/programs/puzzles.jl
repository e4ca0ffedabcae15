# Backtracking with bit masks: sudoku, queens and permutations. Argument: the size of the chessboard.

const PUZZLE = "530070000600195000098000060800060003400803001700020006060000280000419005000080079"

box_of(row, column) = 3 * ((row - 1) ÷ 3) + cld(column, 3)

struct Sudoku
    cells::Matrix{UInt8}
    rows::Vector{UInt16}
    columns::Vector{UInt16}
    boxes::Vector{UInt16}

    function Sudoku(text::String)
        length(text) == 81 || throw(ArgumentError("a puzzle has 81 cells, not $(length(text))"))
        board = new(zeros(UInt8, 9, 9), zeros(UInt16, 9), zeros(UInt16, 9), zeros(UInt16, 9))
        for (index, mark) in enumerate(text)
            mark == '0' || toggle!(board, fld(index - 1, 9) + 1, mod1(index, 9), mark - '0')
        end
        return board
    end
end

@inline function toggle!(board::Sudoku, row, column, digit)
    bit = 0x0001 << (digit - 1)
    board.cells[row, column] ⊻= digit
    board.rows[row] ⊻= bit
    board.columns[column] ⊻= bit
    board.boxes[box_of(row, column)] ⊻= bit
    return nothing
end

choices(b::Sudoku, row, column) = ~(b.rows[row] | b.columns[column] | b.boxes[box_of(row, column)]) & 0x01ff

function solve!(board::Sudoku, guesses = Ref(0))
    best, fewest = nothing, 10
    for row in 1:9, column in 1:9
        board.cells[row, column] == 0 || continue
        n = count_ones(choices(board, row, column))
        if n < fewest
            best, fewest = (row, column), n
            n <= 1 && break
        end
    end
    best === nothing && return true
    left = choices(board, best...)
    while left != 0
        digit = trailing_zeros(left) + 1
        guesses[] += 1
        toggle!(board, best..., digit)
        solve!(board, guesses) && return true
        toggle!(board, best..., digit)
        left &= left - one(left)
    end
    return false
end

function queens(n, columns = 0, rising = 0, falling = 0)
    full = (1 << n) - 1
    columns == full && return 1
    found = 0
    free = full & ~(columns | rising | falling)
    while free ≠ 0
        bit = free & -free
        free -= bit
        found += queens(n, columns | bit, (rising | bit) << 1, (falling | bit) >> 1)
    end
    found
end

function each_permutation(visit, items, k = 1)
    k == length(items) && return visit(items)
    for i in k:length(items)
        items[k], items[i] = items[i], items[k]
        each_permutation(visit, items, k + 1)
        items[k], items[i] = items[i], items[k]
    end
end

function most_flips(n)
    record, holder = 0, Int[]
    each_permutation(collect(1:n)) do order
        stack, flips = copy(order), 0
        while stack[1] != 1
            reverse!(stack, 1, stack[1])
            flips += 1
        end
        if flips > record
            record, holder = flips, copy(order)
        end
    end
    record => holder
end

function main(n)
    board, guesses = Sudoku(replace(PUZZLE, "195" => "100", "419" => "009")), Ref(0)
    println("solved: ", solve!(board, guesses), " after ", guesses[], " guesses")
    for row in 1:9
        println(join((join(board.cells[row, c:c+2], ' ') for c in 1:3:9), " | "))
        row in (3, 6) && println("-"^6, "+", "-"^7, "+", "-"^6)
    end
    println(board.cells[1, 1:3], " ", repr(board.rows[1]), " ", string(board.boxes[9], base = 2, pad = 12))
    println("queens: ", [queens(size) for size in 1:n])
    println("flips: ", most_flips(n - 2))
    try
        Sudoku("123")
    catch e
        println(e)
    end
end

main(isempty(ARGS) ? 8 : parse(Int, ARGS[1]))
