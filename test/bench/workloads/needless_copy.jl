# Planted fault: count_paths copies the whole board at each step of its recursion.

inside(board::Matrix{Int}, row::Int, column::Int)::Bool = 1 <= row <= size(board, 1) && 1 <= column <= size(board, 2)

function count_paths(board::Matrix{Int}, row::Int, column::Int, steps::Int)::Int
    inside(board, row, column) && board[row, column] == 0 || return 0
    steps == 0 && return 1
    marked = copy(board)
    marked[row, column] = 1
    paths = 0
    for (down, right) in ((0, 1), (1, 0), (0, -1), (-1, 0))
        paths += count_paths(marked, row + down, column + right, steps - 1)
    end
    return paths
end

println(count_paths(zeros(Int, 30, 30), 15, 15, 13))
