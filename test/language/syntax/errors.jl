# lapse only
include("../refused/refusal.jl")

refusal("f(1, 2")
# expect: input.jl:1:2: this `(` has no `)`
refusal("x = [1, 2)")
# expect: input.jl:1:10: expected `]` for the `[` of line 1, but found `)`
refusal("if x\n    1\nelse if y\nend")
# expect: input.jl:3:6: write `elseif`, not `else if`
refusal("function f()\n    1\n")
# expect: input.jl:1:1: this `function` has no `end`
refusal("x = 1 2")
# expect: input.jl:1:7: expected the end of the statement, but found `2`
refusal("1 +")
# expect: input.jl:1:4: expected an expression, but the input ends
refusal("end")
# expect: input.jl:1:1: expected a statement, but found `end`
refusal("\"unclosed")
# expect: input.jl:1:1: this string has no closing quote
refusal("\"a \\q\"")
# expect: input.jl:1:4: invalid escape sequence
refusal("\"cost: \$5\"")
# expect: input.jl:1:8: expected a name or `(` after `$`; write `\$` for a dollar sign
refusal("'ab'")
# expect: input.jl:1:1: expected one character between single quotes
refusal("0x")
# expect: input.jl:1:1: invalid number
refusal("1e999")
# expect: input.jl:1:1: this number is too large for a Float64
refusal("x ? 1:2")
# expect: input.jl:1:6: the `?` and `:` of a conditional need a space on each side
refusal("try 1 end")
# expect: input.jl:1:7: expected `catch` or `finally`, but found `end`
refusal("for i 1:2 end")
# expect: input.jl:1:7: expected `in` or `=` after the loop's variable, but found `1`
refusal("αβ = é = ¬")
# expect: input.jl:1:10: Lapse does not support the operator `¬`
refusal("1 = 2")
# expect: input.jl:1:1: this cannot be assigned to
refusal("f(x) + 1 += 2")
# expect: input.jl:1:1: only a variable, a field or an element can be updated
refusal("y = _")
# expect: input.jl:1:5: `_` can be assigned to, but never read
refusal("break")
# expect: input.jl:1:1: `break` and `continue` belong inside a loop
refusal("for i in 1:2; () -> continue; end")
# expect: input.jl:1:21: `break` and `continue` belong inside a loop
refusal("f(x, x) = 1")
# expect: input.jl:1:1: two parameters are named `x`
refusal("f(x = 1, y) = 1")
# expect: input.jl:1:10: a parameter without a default may not follow one that has a default
refusal("f(x..., y) = 1")
# expect: input.jl:1:9: no parameter may follow the one with `...`
refusal("f(a = 1, a = 2)")
# expect: input.jl:1:10: the keyword `a` is given twice
refusal("f() = (const c = 1)")
# expect: input.jl:1:8: `const` is not allowed inside a function
refusal("f() = (struct A end)")
# expect: input.jl:1:8: a type definition is not allowed inside a function
refusal("f() = (using Printf)")
# expect: input.jl:1:14: `using` is not allowed inside a function
refusal("f() = (Base.show(x::Int) = 1)")
# expect: input.jl:1:8: adding a method to a global function is not allowed inside a function
refusal("f() = (local x; global x)")
# expect: input.jl:1:24: `x` cannot be both local and global here
refusal("f() = (T = Int; g(x::T) = 1)")
# expect: input.jl:1:22: the local variable `T` cannot be used in the signature of a local function
refusal("struct A; x = 1; end")
# expect: input.jl:1:11: a field cannot have a default value; write a constructor
refusal("struct A; x; x; end")
# expect: input.jl:1:14: two fields are named `x`
refusal("@printf(\"%d\", 1)")
# expect: input.jl:1:1: `@printf` is not defined here; it comes with `using Printf`
refusal("@time")
# expect: input.jl:1:1: `@time` has the wrong number of arguments
refusal("[return 1 for i in 1:2]")
# expect: input.jl:1:2: `return` is not allowed in a comprehension or a generator
refusal("ccall(:abs, Cint, (Cint,))")
# expect: input.jl:1:1: this `ccall` has types for 1 of its arguments, and passes 0
refusal("x = \"\xff\"")
# expect: input.jl:1:6: invalid UTF-8
refusal("1\0")
# expect: input.jl:1:2: unexpected character U+0000
refusal("("^100_000)
# expect: input.jl:1:2001: Lapse does not support expressions nested more than 2000 deep
refusal("x" * ".a"^100_000)
# expect: input.jl:1:4002: Lapse does not support expressions nested more than 2000 deep
