# lapse only
println("a file is read to its end before any of it runs")
squares = [1, 2, 3] .^ 2
# expect error: nothing_runs.jl:3:21: Lapse does not support broadcasting
# expect error: squares = [1, 2, 3] .^ 2
