# Integers and floats in turn, which each calling convention places differently. Every C library has these.
exponent_of = Ref{Cint}(0)
println(ccall(:frexp, Cdouble, (Cdouble, Ref{Cint}), 8.0, exponent_of), " ", exponent_of[]) # expect: 0.5 4
println(ccall(:ldexp, Cdouble, (Cdouble, Cint), 3.0, 2)) # expect: 12.0
println(ccall(:atan2, Cdouble, (Cdouble, Cdouble), 0.0, 1.0)) # expect: 0.0
println(ccall(:strtod, Cdouble, (Cstring, Ptr{Cvoid}), "2.5", C_NULL)) # expect: 2.5
println(Int(ccall(:strspn, Csize_t, (Cstring, Cstring), "aab", "a"))) # expect: 2
