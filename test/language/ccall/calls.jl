# Calling C.
check(values...) = println(join(map(repr, values), "  "))
fails(f) = try f(); println("no error") catch e; println(nameof(typeof(e))) end

using Libdl
check(ccall(:abs, Cint, (Cint,), -3), ccall(:strlen, Csize_t, (Cstring,), "añb"), ccall((:cos, "libm.so.6"), Cdouble, (Cdouble,), 0), ccall(:strlen, Csize_t, (Cstring,), SubString("abc", 1, 2)))
# expect: 3  0x0000000000000004  1.0  0x0000000000000002
check((e = Ref{Cint}(0); (ccall((:frexp, "libm.so.6"), Cdouble, (Cdouble, Ref{Cint}), 8.0, e), e[])))
# expect: (0.5, 4)
check((v = zeros(UInt8, 3); ccall(:memset, Ptr{Cvoid}, (Ptr{Cvoid}, Cint, Csize_t), v, 7, 2); v), ccall(:memcmp, Cint, (Ptr{UInt8}, Ptr{UInt8}, Csize_t), "ab", [0x61, 0x62], 2))
# expect: UInt8[0x07, 0x07, 0x00]  0
check((stop = Ref{Ptr{UInt8}}(C_NULL); (ccall(:strtol, Clong, (Cstring, Ptr{Ptr{UInt8}}, Cint), "12rest", stop, 10), unsafe_string(stop[]))))
# expect: (12, "rest")
check(ccall(:getenv, Cstring, (Cstring,), "LAPSE_NO_SUCH") == C_NULL, unsafe_string(ccall(:strchr, Ptr{UInt8}, (Cstring, Cint), "a=b", '=')))
# expect: true  "=b"
memory = Ptr{Int}(ccall(:malloc, Ptr{Cvoid}, (Csize_t,), 16))
check((unsafe_store!(memory, 5); unsafe_store!(memory, 6, 2); unsafe_load(memory + 8)), copy(unsafe_wrap(Array, memory, 2)), ccall(:free, Cvoid, (Ptr{Cvoid},), memory))
# expect: 6  [5, 6]  nothing
library = dlopen("libm.so.6")
check(ccall(dlsym(library, :floor), Cdouble, (Cdouble,), 2.5), dlsym(library, "no_such"; throw_error = false), dlopen("no_such"; throw_error = false))
# expect: 2.0  nothing  nothing
fails(() -> dlsym(library, :no_such)) # expect: ErrorException
check(dlclose(library)) # expect: true
fails(() -> dlopen("no_such")) # expect: ErrorException
fails(() -> ccall(:strlen, Csize_t, (Cstring,), "a\0b")) # expect: ArgumentError
fails(() -> ccall(:abs, Cint, (Cint,), 2^40)) # expect: InexactError
fails(() -> ccall(:abs, Cint, (Cint,), "a")) # expect: MethodError

println(ccall(:ldexpf, Float32, (Float32, Cint), 1.5f0, 2))
# expect: 6.0
