# A call can leave a `where` variable without a value. Reading it then raises, at the place of the read.
attempt(f, x) = try f(x) catch e; typeof(e) end
as_value(x::Union{Nothing,T}) where {T} = try T catch; :caught end
returned(x::Union{Nothing,T}) where {T} = try return T catch; :caught finally end
dropped(x::Union{Nothing,T}) where {T} = (T; :passed)
captured(x::Union{Nothing,T}) where {T} = (later = () -> T; x === nothing ? :unread : later())
for f in (as_value, returned, dropped, captured)
    print(attempt(f, nothing), " ", attempt(f, 1), "; ")
end
println() # expect: caught Int64; caught Int64; UndefVarError passed; UndefVarError Int64; 
