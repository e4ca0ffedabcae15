total = 0.0
scale = 1.5
for i in 1:2_000_000
    global total
    total += scale * i / (scale + i)  # fault
end
println(round(total))
