# `print` and `string`: the plain text of values.
export print, println, printstyled, string, sprint, repr

# The values whose text C makes.
const Plain = Union{String,SubString{String},Symbol,BitOrdered}

plain_text(values::Tuple) = ccall(:plain_text, String, (Any,), values)

print(io::IO) = nothing
print(io::IO, x) = (show(io, x); nothing)
print(io::IO, x::Union{Text,Symbol}) = (write(io, x); nothing)
print(io::IO, n::BitUnsigned) = print(io, string(n))
print(io::IO, x::Float32) = print(io, float_text(x, is_compact(io)))
print(io::IO, b::Bool) = print(io, b ? "true" : "false")
print(io::IO, f::Function) = is_struct_function(f) || f isa Colon ? show(io, f) : print(io, nameof(f))
print(io::IO, a, b, rest...) = print_all(io, (a, b, rest...), false)
println(io::IO, values...) = print_all(io, values, true)
print(values...) = print_all(stdout, values, false)
println(values...) = print_all(stdout, values, true)

print_next(io::IO, x) = (print(io, x); io)

function print_all(io::IO, values::Tuple, newline::Bool)
    fold_tuple(print_next, io, values)
    newline && write(io, 0x0a)
    return nothing
end

# Other tasks' output does not come between the values.
function print_all(io::IOStream, values::Tuple, newline::Bool)
    if values isa Tuple{Vararg{Plain}} && io.input === nothing
        return ccall(:stream_print, Nothing, (Any, Any, Bool), io.handle, values, newline)
    end
    lock(io)
    try
        fold_tuple(print_next, io, values)
        newline && write(io, 0x0a)
    finally
        unlock(io)
    end
    return nothing
end

# Colour is for terminals, and is never used.
printstyled(values...; styles...) = print(values...)

string(s::AbstractString) = s
float_text(x::BitFloat, compact::Bool) = ccall(:float_text, String, (Float64, Bool, Bool), x, x isa Float32, compact)
string(x::BitFloat) = float_text(x, false)
string(c::Char) = string_of_chars(c, ncodeunits(c))
string(b::Bool) = b ? "true" : "false"

function string(values...)
    values isa Tuple{Vararg{Plain}} && return plain_text(values)
    return contents(fold_tuple(print_next, IOBuffer(), values))
end

string(n::BitInteger; base::Integer = 10, pad::Integer = 1) =
    ccall(:integer_text, String, (UInt64, Bool, Int, Int), magnitude(n) % UInt64, n < 0, checked_base(base),
          pad)

function sprint(f, arguments...; context = nothing, sizehint::Integer = 0)
    buffer = IOBuffer(; sizehint)
    f(in_context(buffer, context), arguments...)
    return contents(buffer)
end

in_context(io::IO, ::Nothing) = io
in_context(io::IO, context::Union{Pair,IO}) = IOContext(io, context)
in_context(io::IO, context::Tuple) = IOContext(io, context...)

repr(x; context = nothing) = sprint(show, x; context)
repr(format::Union{MIME,AbstractString}, x; context = nothing) = sprint(show, format, x; context)

show_binding(text::String, value) = (println(text, " = ", repr(value)); value)
