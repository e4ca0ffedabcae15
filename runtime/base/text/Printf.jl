# What @printf and @sprintf call.

# C formats numbers, characters and strings. Any other value is given as its text.
formatted(x) = x isa Base.Plain ? x : x isa Real ? Float64(x) : string(x)

sprintf(format::String, arguments...) =
    ccall(:format_text, String, (Any, Any), format, map(formatted, arguments))
printf(io::IO, format::String, arguments...) = print(io, sprintf(format, arguments...))
printf(format::String, arguments...) = printf(stdout, format, arguments...)
