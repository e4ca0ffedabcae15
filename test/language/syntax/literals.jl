println((1_000_000, 1.5e3, 1e-3, .5, 5., 1E2, 1_0.2_5, 007)) # expect: (1000000, 1500.0, 0.001, 0.5, 5.0, 100.0, 10.25, 7)
println(map(typeof, (0x1, 0xff, 0x100, 0x0001, 0x10000, 0x123456789, 0b1, 0b100000000, 0o377, 0o400))) # expect: (UInt8, UInt8, UInt16, UInt16, UInt32, UInt64, UInt8, UInt16, UInt8, UInt16)
println((0xFF + 0, 0b101 + 0, 0o17 + 0, 0x1p3, 0x1.8p1, 0xdead_beef + 0)) # expect: (255, 5, 15, 8.0, 3.0, 3735928559)
println((-9223372036854775808, 9223372036854775807, -0.0, -0x01, 1e308, 5e-324)) # expect: (-9223372036854775808, 9223372036854775807, -0.0, 0xff, 1.0e308, 5.0e-324)
println(('a', '\n', '\'', ''', '\\', '"', 'é', '\u00e9', '\x41', '\101', '😀', '\U1F600', '\0', '$')) # expect: ('a', '\n', '\'', '\'', '\\', '"', 'é', 'é', 'A', 'A', '😀', '😀', '\0', '$')
println(repr("tab\t nl\n quote\" dollar\$ slash\\ \e \a \x41 \u03b1 \101")) # expect: "tab\t nl\n quote\" dollar\$ slash\\ \e \a A α A"
println(collect(codeunits("\xff\u00e9"))) # expect: UInt8[0xff, 0xc3, 0xa9]
println((:a, :+, :(==), :end, :a! , :true, typeof(:true), :(a), :<=)) # expect: (:a, :+, :(==), :end, :a!, true, Bool, :a, :<=)
αβ = 1; x₁ = 2; y′ = 3; done! = 4; 🙂 = 5; µ = 6
println(αβ + x₁ + y′ + done! + 🙂 + μ) # expect: 21
println(αβ!=2) # expect: true
println(1 + #= a #= nested =# comment =# 2) # expect: 3
#=
println("never")
=#
println(((), (1,), (1, 2,), ((1, 2), 3), (1:2..., 3))) # expect: ((), (1,), (1, 2), ((1, 2), 3), (1, 2, 3))
