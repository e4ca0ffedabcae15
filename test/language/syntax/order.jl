# Where Julia's order of evaluation is not the one written.
mutable struct Link
    value::Int
    next::Union{Nothing,Link}
end
function variables_first()
    v = [0, 0, 0]; i = 1
    v[i], i = 7, 2
    pair = (8, 3)
    v[i], i = pair
    i = 1
    v[i], i = 9, i + 1
    v
end
println(variables_first()) # expect: [9, 7, 8]
function read_when_used()
    v = [1, 2, 3]; i = 1
    v[i] += (i += 1)
    link = head = Link(1, Link(2, nothing))
    link.value += (link = link.next; 10)
    v, head.value, link.value
end
println(read_when_used()) # expect: ([1, 3, 3], 1, 11)
shared = [1]
change() = (shared[1] += 1; [0])
println(shared + [0] + change()) # expect: [2]
println(shared + [0] - change()) # expect: [2]
mixed(x) = x + x + (x = 10) + x - x * x * 2 * x ÷ 3 * 2 * 2 + 1
println(mixed(1)) # expect: -2641
function catch_assigns()
    e = 1
    try throw(:thrown) catch e end
    e
end
println(catch_assigns()) # expect: thrown
function own_power()
    a ^ b = :own
    3^2
end
println(own_power()) # expect: own
println(((2)(3), [1, 2, 3][2end - 4])) # expect: (6, 2)
keywords(; all...) = all
println((keywords(a = 1, b = 2), Dict(keywords(a = 1)), collect(keywords((c = 1))))) # expect: (Base.Pairs(:a => 1, :b => 2), Dict(:a => 1), [:c => 1])
