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
