# Top-level code has its lines, and a library that is unloaded before the report has its names.
# lapse only
include("samples.jl")
using Libdl

library = dlopen("libcrypt.so.1")
hash_password = dlsym(library, :crypt)
@profile while Profile.stats().stacks_walked < 80
    ccall(hash_password, Ptr{UInt8}, (Cstring, Cstring), "secret", "\$6\$rounds=20000\$salt")
end
dlclose(library)

is_the_call(frame) = frame.line == 9 && endswith(String(frame.file), "missing_frames.jl")
is_in_library(frame) = startswith(String(frame.func), "crypt")
is_in_most(wanted) = count(stack -> any(wanted, stack), stacks()) > Profile.stats().samples / 2
println(is_in_most(is_the_call), " ", is_in_most(is_in_library)) # expect: true true
