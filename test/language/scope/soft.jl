count = 0
for i in 1:3
    global count += i
end
println(count) # expect: 6
for i in 1:3
    count = i
end
println(count) # expect: 6
try
    for i in 1:3
        count += i
    end
catch e
    println(typeof(e)) # expect: UndefVarError
end
for i in 1:2
    global made = i
    for j in 1:2
        made += j
    end
end
println(made) # expect: 5
let
    count = -1
end
n = 0
while n < 3
    global n += 1
end
println((count, n)) # expect: (6, 3)
if true
    together = 0
    for i in 1:3
        together = i
    end
    println(together) # expect: 0
end
