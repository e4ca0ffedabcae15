function last_seen()
    i = j = 0
    for outer i in 1:5, outer j in 1:2
        i == 3 && break
    end
    outer = 0
    for outer in 1:2
    end
    return (i, j, outer)
end
println(last_seen()) # expect: (3, 1, 0)

is_refused(code) = try include_string(Main, code); false catch; true end
println(is_refused("f() = for outer k in 1:2 end"), " ", is_refused("k = 0; for outer k in 1:2 end"))
# expect: true true
println(is_refused("f(a, b) = for outer (a, b) in () end"), " ", is_refused("f(k) = for outer k in 1:2 end"))
# expect: true false
