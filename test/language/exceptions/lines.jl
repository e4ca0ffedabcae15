line() = stacktrace()[2].line
frames() = [frame.func for frame in stacktrace()[2:3]]
function statements(flag)
    a = line()
    b = (1,
         line())
    c = if !flag
        0
    elseif (d = line()) > 0
        line()
    end
    e = map(1:1) do _
        line()
    end
    return a, b, c, d, e
end
println(statements(true)) # expect: (4, (1, 5), 10, 9, [13])
short() =
    line()
println(short()) # expect: 18
