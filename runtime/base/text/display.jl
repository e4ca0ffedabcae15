# The longer text/plain form of values, as the REPL shows them.
export display

const PlainText = MIME{Core.symbol("text/plain")}

display(x) = (show(stdout, PlainText(), x); println())
show(io::IO, format::AbstractString, x) = show(io, MIME(format), x)
show(io::IO, ::PlainText, x) = show(io, x)
show(io::IO, ::PlainText, r::AbstractRange) = show(io, r)
show(io::IO, ::PlainText, x::Irrational) =
    is_compact(io) ? print(io, x) : print(io, x, " = ", first(string(Float64(x)), 15), "...")

function display_result(value)
    value === nothing && return nothing
    println(sprint(show, PlainText(), value; context = (:limit => true, :displaysize => displaysize(stdout))))
end

function show(io::IO, ::PlainText, f::Function)
    is_struct_function(f) && return show(io, f)
    print(io, nameof(f), " (generic function with ",
          counted(ccall(:function_method_count, Int, (Any,), f), "method"), ")")
end

function show(io::IO, ::PlainText, T::Type)
    show(io, T)
    plain = ccall(:type_text, String, (Any,), T)
    if T <: Array && T isa DataType && ndims(T) in 1:2
        print(io, " (alias for Array{", eltype(T), ", ", ndims(T), "})")
    elseif !startswith(repr(T), first(split(plain, '{')) * '{') && repr(T) != plain
        print(io, " (alias for ", plain, ')')
    end
    return nothing
end

category_text(c::Char) = (
    "Cn: Other, not assigned", "Lu: Letter, uppercase", "Ll: Letter, lowercase", "Lt: Letter, titlecase",
    "Lm: Letter, modifier", "Lo: Letter, other", "Mn: Mark, nonspacing", "Mc: Mark, spacing combining",
    "Me: Mark, enclosing", "Nd: Number, decimal digit", "Nl: Number, letter", "No: Number, other",
    "Pc: Punctuation, connector", "Pd: Punctuation, dash", "Ps: Punctuation, open", "Pe: Punctuation, close",
    "Pi: Punctuation, initial quote", "Pf: Punctuation, final quote", "Po: Punctuation, other",
    "Sm: Symbol, math", "Sc: Symbol, currency", "Sk: Symbol, modifier", "So: Symbol, other",
    "Zs: Separator, space", "Zl: Separator, line", "Zp: Separator, paragraph", "Cc: Other, control",
    "Cf: Other, format", "Cs: Other, surrogate", "Co: Other, private use")[category(c)+1]

function show(io::IO, ::PlainText, c::Char)
    show(io, c)
    is_compact(io) && return nothing
    decoded(c) < 0 && return print(io, ": Malformed UTF-8 (category Ma: Malformed, bad data)")
    print(io, isascii(c) ? ": ASCII/" : ": ", "Unicode U+", uppercase(hex_digits(codepoint(c), 4)),
          " (category ", category_text(c), ")")
end

visible_rows(io::IO) = is_limited(io) ? max(displaysize(io)[1] - 4, 2) : typemax(Int)

# ---- Arrays ----

# The text of an element, and how much of its width lies on each side of the point where a column lines up.
struct Cell
    text::String
    left::Int
    right::Int
end

function cell_of(io::IO, a::AbstractArray, i::Int)
    isassigned(a, i) || return Cell("#undef", 3, 3)
    x = a[i]
    text = x isa Union{Irrational,Enum} ? repr(PlainText(), x; context = io) : repr(x; context = io)
    left = 0
    if x isa Complex
        sign = findlast(i -> text[i] in "+-" && !(text[i-1] in "ef"), 2:length(text))
        left = sign === nothing ? 0 : sign + 1
    elseif x isa Irrational
        left = 1
    elseif x isa Number
        point = x isa Integer ? nothing : findfirst(in(".eEfF"), text)
        left = textwidth(point === nothing ? text : slice(text, 1, point))
    elseif has_arrow(io, x)
        left = textwidth(sprint(show_side, x, 1; context = io)) + textwidth(arrow(io)) ÷ 2
    end
    return Cell(text, left, textwidth(text) - left)
end

struct Column
    cells::Vector{Cell}
    left::Int
    right::Int
end

function column_of(io::IO, a::AbstractArray, start::Int, rows::Vector{Int})
    cells = Cell[cell_of(io, a, start + row) for row in rows]
    return Column(cells, maximum(cell -> cell.left, cells), maximum(cell -> cell.right, cells))
end

width_of(column::Column) = column.left + column.right + 2

# As many of the columns as are narrower than `room`, and at least one.
function fitting_columns(column_at, numbers, room::Int)
    columns = Column[]
    for number in numbers
        column = column_at(number)
        room -= width_of(column)
        room <= 0 && !isempty(columns) && break
        push!(columns, column)
    end
    return columns
end

# Row zero is the one that stands for the rows left out; it has dots in every fifth column.
function print_row(io::IO, columns::Vector{Column}, row::Int, first_number::Int, is_last::Bool)
    for (i, column) in enumerate(columns)
        dotted = mod(first_number + i - 1, 5) == 1
        cell = row > 0 ? column.cells[row] : dotted ? Cell("⋮", 1, 0) : Cell("", 0, 0)
        ends_line = is_last && i == length(columns)
        ends_line && row == 0 && !dotted && return print(io, "  ")
        print(io, i > 1 ? "  " : "", ' '^max(column.left - cell.left, 0), cell.text,
              ends_line ? "" : ' '^(column.right - cell.right))
    end
end

# Prints the matrix whose elements follow position `start` of the array.
function print_grid(io::IO, a::AbstractArray, start::Int)
    height = visible_rows(io)
    width = is_limited(io) ? displaysize(io)[2] - 1 : typemax(Int)
    count = size(a, 1)
    rows = count > height ? vcat(1:height÷2, count-(height-1)÷2+1:count) : collect(1:count)
    column_at(number) = column_of(io, a, start + (number - 1) * count, rows)
    left = fitting_columns(column_at, 1:size(a, 2), width)
    right = Column[]
    if length(left) < size(a, 2)
        right = reverse!(fitting_columns(column_at, size(a, 2):-1:1, (width - 4) ÷ 2 + 1))
        left = fitting_columns(column_at, 1:size(a, 2), width - sum(width_of, right) - 3)
    end
    lines = count > height ? insert!(collect(1:length(rows)), height ÷ 2 + 1, 0) : collect(1:count)
    for row in lines
        print(io, "\n ")
        print_row(io, left, row, 1, isempty(right))
        isempty(right) && continue
        print(io, row == 0 ? "  ⋱  " : rows[row] % 5 == 1 ? "  …  " : "     ")
        print_row(io, right, row, size(a, 2) - length(right) + 1, true)
    end
end

function print_pages(io::IO, a::AbstractArray)
    pages = size(a)[3:end]
    for page in 1:prod(pages)
        at = subscripts(pages, page)
        hidden = is_limited(io) ? findfirst(d -> pages[d] > 10 && 3 < at[d] <= pages[d] - 3,
                                            1:length(pages)) : nothing
        if hidden === nothing
            print(io, page > 1 ? "\n\n" : "\n", "[:, :, ", join(at, ", "), "] =")
            print_grid(io, a, (page - 1) * size(a, 1) * size(a, 2))
        elseif at[hidden] == 4 && all(isone, at[1:hidden-1])
            print(io, "\n\n", ';'^(hidden + 2), " … ")
        end
    end
end

function show(io::IO, ::PlainText, a::AbstractArray)
    isempty(a) && return a isa Vector ? show(io, a) : summary(io, a)
    print(io, summary(a), ':')
    show_once(IOContext(io, :compact => get(io, :compact, size(a, 2) > 1)), a, eltype(a)) do inner
        ndims(a) <= 2 ? print_grid(inner, a, 0) : print_pages(inner, a)
    end
end

# ---- Sets and dictionaries ----

function cut_to_width(text::String, width::Int)
    textwidth(text) <= width && !('\n' in text) && return text
    used = 0
    for (i, c) in pairs(text)
        used += textwidth(c)
        (used >= width || c == '\n') && return string(slice(text, 1, i), '…')
    end
    return text
end

# The elements that fit on the screen, one on each line.
function visible_elements(io::IO, collection)
    room = visible_rows(io)
    return first(collection, length(collection) > room ? room - 1 : room)
end

function show(io::IO, ::PlainText, s::Union{AbstractSet,ValueIterator})
    isempty(s) && return show(io, s)
    print(io, summary(s), s isa KeySet ? ". Keys:" : s isa ValueIterator ? ". Values:" : ":")
    shown = visible_elements(io, s)
    for x in shown
        text = repr(x; context = IOContext(io, :typeinfo => eltype(s)))
        print(io, "\n  ", is_limited(io) ? cut_to_width(text, displaysize(io)[2] - 2) : text)
    end
    length(shown) < length(s) && print(io, "\n  ⋮", s isa Set ? " " : "")
    return nothing
end

function show(io::IO, ::PlainText, d::AbstractDict)
    isempty(d) && return show(io, d)
    print(io, summary(d), ':')
    shown = visible_elements(io, d)
    show_once(IOContext(io, :compact => get(io, :compact, true)), d, Any) do inner
        keys = String[repr(entry.first;
                           context = IOContext(inner, :typeinfo => keytype(d))) for entry in shown]
        values = String[repr(entry.second;
                             context = IOContext(inner, :typeinfo => valtype(d))) for entry in shown]
        is_limited(io) || return foreach((key, value) -> print(io, "\n  ", key, " => ", value), keys, values)
        print_entries(io, keys, values, length(shown) < length(d))
    end
end

function print_entries(io::IO, keys::Vector{String}, values::Vector{String}, elided::Bool)
    room = max(displaysize(io)[2], 12) - 6
    key_width = maximum(textwidth, keys)
    beside_values = room - maximum(textwidth, values)
    key_width > max(room ÷ 2, beside_values) && (key_width = max(cld(room, 3), beside_values))
    for (key, value) in zip(keys, values)
        print(io, "\n  ", rpad(cut_to_width(key, key_width), key_width), " => ",
              cut_to_width(value, room - key_width))
    end
    elided && print(io, "\n  ", rpad('⋮', key_width), " => ⋮")
end
