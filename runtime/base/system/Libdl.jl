# Shared libraries.
export dlopen, dlsym, dlclose, RTLD_LAZY, RTLD_NOW, RTLD_GLOBAL, RTLD_LOCAL

# These are Julia's values, which services/process.c turns into the system's.
const RTLD_LOCAL = 0x00000001
const RTLD_GLOBAL = 0x00000002
const RTLD_LAZY = 0x00000004
const RTLD_NOW = 0x00000008
const dlext = ccall(:library_ending, String, ())[2:end]

loader_message() = (text = ccall(:dlerror, Cstring, ()); text == C_NULL ? "" : unsafe_string(text))

function dlopen(name::Union{AbstractString,Symbol}, flags::Integer = RTLD_LAZY; throw_error::Bool = true)
    handle = ccall(:library_open, Ptr{Cvoid}, (Cstring, Bool, Bool), name, flags & RTLD_NOW != 0,
                   flags & RTLD_GLOBAL != 0)
    handle != C_NULL && return handle
    return throw_error ? error("could not load library \"", name, "\"\n", loader_message()) : nothing
end

function dlopen(f::Function, arguments...)
    handle = dlopen(arguments...)
    try
        return f(handle)
    finally
        dlclose(handle)
    end
end

function dlsym(handle::Ptr, name::Union{AbstractString,Symbol}; throw_error::Bool = true)
    handle == C_NULL && throw(ArgumentError("NULL library handle"))
    address = ccall(:dlsym, Ptr{Cvoid}, (Ptr{Cvoid}, Cstring), handle, name)
    address != C_NULL && return address
    return throw_error ? error("could not load symbol \"", name, "\":\n", loader_message()) : nothing
end

dlclose(handle::Ptr) = handle != C_NULL && ccall(:library_close, Int32, (Ptr{Cvoid},), handle) == 0
dlclose(::Nothing) = false
