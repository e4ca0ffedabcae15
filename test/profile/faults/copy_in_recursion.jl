# Planted fault: is_safe (copies the whole board to read a few of its cells)
function is_safe(board::Vector{Int}, row::Int, column::Int)::Bool
    placed = copy(board)
    for above in 1:row-1
        (placed[above] == column || abs(placed[above] - column) == row - above) && return false
    end
    return true
end

function solutions(board::Vector{Int}, size::Int, row::Int)::Int
    row > size && return 1
    found = 0
    for column in 1:size
        if is_safe(board, row, column)
            board[row] = column
            found += solutions(board, size, row + 1)
        end
    end
    return found
end

println(solutions(zeros(Int, 1000), 10, 1))
