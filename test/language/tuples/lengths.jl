function own_ntuple()
    ntuple(a, b) = a + b
    return ntuple(1, 2)
end
println(own_ntuple(), ntuple(i -> i / 2, 5), ntuple(identity, 0), length(ntuple(identity, 20)))
# expect: 3(0.5, 1.0, 1.5, 2.0, 2.5)()20
t = (1, 2.0, "c", :d)
println(t[2:end], t[2:3], t[1:0], try t[3:5] catch e; typeof(e) end)
# expect: (2.0, "c", :d)(2.0, "c")()BoundsError
