# lapse only
include("refusal.jl")

refusal("macro m(x) end")
# expect: input.jl:1:1: Lapse does not support user macros (`macro`)
refusal("x = :(a + b)")
# expect: input.jl:1:6: Lapse does not support quoting of expressions (`:(...)`)
refusal("quote 1 end")
# expect: input.jl:1:1: Lapse does not support quoting of expressions (`quote`)
refusal("baremodule M end")
# expect: input.jl:1:1: Lapse does not support `baremodule`
refusal("using Base: @pure")
# expect: input.jl:1:13: Lapse does not support the macro `Base.@pure`
refusal("x = 1\n  y = \$x")
# expect: input.jl:2:7: Lapse does not support interpolation outside a string (`$`)
refusal("using LinearAlgebra")
# expect: input.jl:1:7: Lapse does not support the package `LinearAlgebra`; it has Profile, Printf, Random and Libdl
refusal("import Base: sum as total")
# expect: input.jl:1:18: Lapse does not support renaming an import with `as`
refusal("r\"a+\"")
# expect: input.jl:1:1: Lapse does not support regular expressions (`r"..."`)
refusal("raw\"a\"")
# expect: input.jl:1:1: Lapse does not support string macros (`raw"..."`)
refusal("big\"1\"")
# expect: input.jl:1:1: Lapse does not support big numbers (`big"..."`)
refusal("`ls`")
# expect: input.jl:1:1: Lapse does not support command literals
refusal("12345678901234567890")
# expect: input.jl:1:1: Lapse does not support integer literals too large for an Int (Int128 and BigInt)
refusal("0x1_0000_0000_0000_0000")
# expect: input.jl:1:1: Lapse does not support integer literals of more than 64 bits
refusal("1 // 2")
# expect: input.jl:1:3: Lapse does not support rational numbers (`//`)
refusal("[1 2]'")
# expect: input.jl:1:6: Lapse does not support the adjoint (`'`)
refusal("[1;; 2]")
# expect: input.jl:1:3: Lapse does not support concatenation with `;;`
refusal("f(x::T) where {T>:Int} = x")
# expect: input.jl:1:16: Lapse does not support lower bounds on type variables
refusal("f(x::T) where {Int<:T<:Real} = x")
# expect: input.jl:1:16: Lapse does not support lower bounds on type variables
refusal("Vector{>:Int}")
# expect: input.jl:1:8: Lapse does not support lower bounds on types (`>:`)
refusal("Base.getproperty(x::Int, name::Symbol) = 1")
# expect: input.jl:1:1: Lapse does not support methods of `getproperty`
refusal("primitive type Byte 8 end")
# expect: input.jl:1:1: Lapse does not support `primitive type`
refusal("mutable struct A; const x::Int; end")
# expect: input.jl:1:19: Lapse does not support `const` fields
refusal("f() = @label top")
# expect: input.jl:1:7: Lapse does not support the macro `@label`
refusal("f(@nospecialize x) = x")
# expect: input.jl:1:3: Lapse does not support macros on parameters
refusal("Core.add(1, 2)")
# expect: input.jl:1:1: Lapse does not support the module `Core`
refusal("a → b")
# expect: input.jl:1:3: Lapse does not support the operator `→`
refusal("Threads.@threads for i in 1:2; break; end")
# expect: input.jl:1:18: Lapse does not support `break` or `return` in a `@threads` loop
refusal("Base.:+(a::Symbol, b, c) = a")
# expect: input.jl:1:1: Lapse does not support methods of `+` and `*` with more than two arguments
refusal("# a comment\rprintln(1)\r")
# expect: input.jl:1:12: Lapse does not support lines that end in CR alone; use LF or CRLF
refusal("x = 1\ry = 2")
# expect: input.jl:1:6: Lapse does not support lines that end in CR alone; use LF or CRLF
refusal("# note\rx = 1\n")
# expect: input.jl:1:7: Lapse does not support lines that end in CR alone; use LF or CRLF
