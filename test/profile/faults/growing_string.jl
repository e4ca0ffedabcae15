# Planted fault: render (builds a long text by appending to a string)
describe(row::Int)::String = "row $row has $(row * row % 97) items\n"

function render(rows::Int)::String
    text = ""
    for row in 1:rows
        text = text * describe(row)
    end
    return text
end

println(length(render(20000)))
