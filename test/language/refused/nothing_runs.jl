# lapse only
println("a file is read to its end before any of it runs")
third = 1 // 3
# expect error: nothing_runs.jl:3:11: Lapse does not support rational numbers
# expect error: third = 1 // 3
# expect error: lapse record -- julia test/language/refused/nothing_runs.jl
