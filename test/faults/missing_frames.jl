# Top-level code has its lines, and a library that is unloaded before the report has its names.
# lapse only
include("samples.jl")
using Libdl

library = dlopen("libcrypt.so.1")
hash_password = dlsym(library, :crypt)
@profile while Profile.stats().samples < 150
    ccall(hash_password, Ptr{UInt8}, (Cstring, Cstring), "secret", "\$6\$rounds=20000\$salt")
end
dlclose(library)

is_the_call(frame) = frame.line == 9 && endswith(String(frame.file), "missing_frames.jl")
println(count(stack -> any(is_the_call, stack), stacks()) > 100) # expect: true
println(count(stack -> any(frame -> startswith(String(frame.func), "crypt"), stack), stacks()) > 75) # expect: true
