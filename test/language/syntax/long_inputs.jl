# lapse only
# modes: no auto
run_text(code) = include_string(Main, code)
n = 30_000

println(sum(run_text("[" * join(1:n, ", ") * "]"))) # expect: 450015000
println(run_text("(x -> " * join(fill("x", n), " - ") * ")(1)")) # expect: -29998
println(run_text("(x -> " * join(fill("x", n), " && ") * ")(true)")) # expect: true
println(run_text("(x -> if false " * join("elseif x == $i; -$i " for i in 1:n) * "end)($n)")) # expect: -30000
println(run_text("let\n" * join("a$i = $i\n" for i in 1:n) * "a1 + a$n end")) # expect: 30001
println(run_text("("^1500 * "7" * ")"^1500)) # expect: 7
println(run_text("\ufeff#!/usr/bin/env lapse\r\ns = \"\"\"\r\n\ta\r\n\tb\"\"\"\r\nlength(s)")) # expect: 3
