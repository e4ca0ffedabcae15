# The program's arguments, its environment, its source files and its end.
export ARGS, PROGRAM_FILE, ENV, withenv, exit, include, include_string, LoadError

const ARGS = String[]
for i in 1:ccall(:process_argument_count, Int, ())
    push!(ARGS, unsafe_string(ccall(:process_argument, Cstring, (Int,), i - 1)))
end

const PROGRAM_FILE = ccall(:process_program_file, String, ())

struct EnvDict <: AbstractDict{String,String} end
const ENV = EnvDict()

get(::EnvDict, name::AbstractString, default) =
    something(ccall(:environment_get, Any, (Cstring,), name)::Union{Nothing,String}, Some(default))
setindex!(::EnvDict, value, name::AbstractString) =
    (ccall(:environment_set, Nothing, (Cstring, Cstring), name, string(value)); ENV)
delete!(::EnvDict, name::AbstractString) =
    (ccall(:environment_set, Nothing, (Cstring, Bytes), name, C_NULL); ENV)
length(::EnvDict) = count(Returns(true), ENV)

function iterate(::EnvDict, i::Int = 0)
    entry = ccall(:environment_entry, Any, (Int,), i)::Union{Nothing,String}
    entry === nothing && return nothing
    parts = split(entry, '='; limit = 2)
    return (Pair{String,String}(parts[1], get(parts, 2, "")), i + 1)
end

set_or_delete!(entry::Pair) = entry.second === nothing ? delete!(ENV, entry.first) : push!(ENV, entry)

function withenv(f, changes::Pair...)
    before = [name => get(ENV, name, nothing) for (name, _) in changes]
    foreach(set_or_delete!, changes)
    try
        return f()
    finally
        foreach(set_or_delete!, before)
    end
end

exit(status::Integer = 0) = ccall(:vm_exit, Nothing, (Int32,), status)

struct LoadError <: Exception
    file::String
    line::Int
    error::Any
end

# The file that is being run, against which `include` resolves a relative path.
const current_file = Ref("")

# For `@__FILE__` and `@__DIR__`. The REPL's inputs are not files.
source_path(name::Symbol) = isfile(String(name)) ? abspath(String(name)) : String(name)
source_directory(name::Symbol) = isfile(String(name)) ? dirname(source_path(name)) : pwd()

function run_file(path::String, scope::Module = Main)
    text = read(path, String)
    outer = current_file[]
    current_file[] = with_slashes(isabspath(path) ? path : joinpath(pwd(), path))
    try
        return Core.include_text(scope, path, text)
    finally
        current_file[] = outer
    end
end

function throw_load_error(file::String, exception)
    frames = stacktrace(catch_backtrace())
    outermost = findlast(frame -> frame.file === Symbol(file), frames)
    rethrow(LoadError(file, outermost === nothing ? 0 : frames[outermost].line, exception))
end

function include(scope::Module, path::AbstractString)
    ccall(:module_is_library, Bool, (Any,), scope) && include_string(scope, "")
    file = abspath(joinpath(dirname(current_file[]), path))
    close(open(file))
    try
        return run_file(file, scope)
    catch exception
        throw_load_error(file, exception)
    end
end

function include_string(scope::Module, text::AbstractString, file::AbstractString = "string")
    ccall(:module_is_library, Bool, (Any,), scope) && throw_left_out("running code in the module $scope")
    try
        return Core.include_text(scope, String(file), String(text))
    catch exception
        throw_load_error(String(file), exception)
    end
end

include(path::AbstractString) = include(Main, path)
# The `include` of a module of the program's.
include_into(scope::Module) = path -> include(scope, path)
