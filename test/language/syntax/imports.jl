using Printf: @sprintf
using Base.Threads
import Base: +, show
import Base.length, Base.==
import Libdl
struct Money
    cents::Int
end
+(a::Money, b::Money) = Money(a.cents + b.cents)
a::Money == b::Int = a.cents == b
length(::Money) = 1
show(io::IO, m::Money) = print(io, @sprintf("%.2f", m.cents / 100))
Base.:-(m::Money) = Money(-m.cents)
Base.:(<)(a::Money, b::Money) = a.cents < b.cents
println((Money(1) + Money(2) + Money(3), -Money(5), Money(1) == 1, length(Money(1)), Money(1) < Money(2), 1 + 1)) # expect: (0.06, -0.05, true, 1, true, 2)
println(fetch(@spawn 1 + 1)) # expect: 2
println(Main.length([1]) + Base.length([1])) # expect: 2
println(ccall(:abs, Cint, (Cint,), -3)) # expect: 3
println(ccall((:cos, "libm.so.6"), Cdouble, (Cdouble,), 0)) # expect: 1.0
println(ccall(Libdl.dlsym(Libdl.dlopen("libc.so.6"), :strlen), Csize_t, (Cstring,), "four") + 0) # expect: 4
buffer = zeros(UInt8, 16)
println(ccall(:snprintf, Cint, (Ptr{UInt8}, Csize_t, Cstring, Cint...), buffer, 16, "%d%d", 12, 345)) # expect: 5
include_string(Main, "late() = 7")
println(late()) # expect: 7
begin
    struct Early end
    make = (x::Early) -> 1
    println(make(Early())) # expect: 1
end
