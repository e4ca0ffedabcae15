# The exception types, and raising them. show_error.jl prints them.
export throw, rethrow, error, backtrace, catch_backtrace, ErrorException, ArgumentError, AssertionError,
       BoundsError, CompositeException, DimensionMismatch, DivideError, DomainError, EOFError, FieldError,
       InexactError, InterruptException, InvalidStateException, KeyError, MethodError, OutOfMemoryError,
       OverflowError, StackOverflowError, StringIndexError, SystemError, TypeError, UndefKeywordError,
       UndefRefError, UndefVarError

struct DivideError <: Exception end
struct EOFError <: Exception end
struct InterruptException <: Exception end
struct OutOfMemoryError <: Exception end
struct StackOverflowError <: Exception end
struct UndefRefError <: Exception end

struct ErrorException <: Exception
    msg::AbstractString
end

struct ArgumentError <: Exception
    msg::AbstractString
end

struct AssertionError <: Exception
    msg::AbstractString
end
AssertionError() = AssertionError("")

struct DimensionMismatch <: Exception
    msg::AbstractString
end
DimensionMismatch() = DimensionMismatch("")

struct OverflowError <: Exception
    msg::AbstractString
end

struct ParseError <: Exception
    msg::AbstractString
end

struct IOError <: Exception
    msg::String
    code::Int32
end

struct BoundsError <: Exception
    a::Any
    i::Any
    BoundsError() = new()
    BoundsError(a) = new(a)
    BoundsError(a, i) = new(a, i)
end

struct DomainError <: Exception
    val::Any
    msg::AbstractString
end
DomainError(value) = DomainError(value, "")

struct FieldError <: Exception
    type::Any
    field::Symbol
end

struct InexactError <: Exception
    func::Symbol
    args::Any
    InexactError(func::Symbol, T, value) = new(func, (T, value))
end

struct InvalidStateException <: Exception
    msg::String
    state::Symbol
end

struct KeyError <: Exception
    key::Any
end

struct MethodError <: Exception
    f::Any
    args::Any
    ambiguous::Bool
end
MethodError(f, args) = MethodError(f, args, false)

struct StringIndexError <: Exception
    string::AbstractString
    index::Int
end

struct SystemError <: Exception
    prefix::String
    errnum::Int32
end

struct TypeError <: Exception
    func::Symbol
    context::Union{AbstractString,Symbol}
    expected::Any
    got::Any
end
TypeError(place::Union{AbstractString,Symbol}, expected, got) = TypeError(Symbol(place), "", expected, got)

struct UndefKeywordError <: Exception
    var::Symbol
end

struct UndefVarError <: Exception
    var::Symbol
    scope::Any # the module of a global, and otherwise nothing
end

UndefVarError(var::Symbol) = UndefVarError(var, nothing)

throw(exception) = Core.throw(exception)
error(message::AbstractString) = throw(ErrorException(message))
error(parts...) = throw(ErrorException(string(parts...)))

function current_thrown()
    thrown = Core.thrown()
    thrown isa Thrown || error("rethrow() not allowed outside a catch block")
    return thrown
end

rethrow() = Core.rethrow(current_thrown())

function rethrow(exception)
    thrown = current_thrown()
    Core.rethrow(Core.new(Thrown, exception, thrown.entries, thrown.entry_count))
end

@noinline throw_bounds(collection, index) = throw(BoundsError(collection, index))
@noinline throw_argument(message::String) = throw(ArgumentError(message))
@noinline throw_inexact(func::Symbol, T::Type, value) = throw(InexactError(func, T, value))
@noinline throw_domain(value, message::String) = throw(DomainError(value, message))
@noinline throw_key(key) = throw(KeyError(key))
@noinline throw_left_out(feature::String) = error(feature, " is outside the subset of Julia that Lapse runs")

# One location for each native or interpreted frame, which StackTraces.lookup names.
function locations(thrown::Thrown)
    found = Vector{Ptr{Nothing}}(undef, thrown.entry_count)
    return resize!(found, ccall(:trace_locations, Int, (Any, Bytes), thrown, found.data))
end

backtrace() = locations(Core.backtrace())

function catch_backtrace()
    thrown = Core.thrown()
    return thrown isa Thrown ? locations(thrown) : Ptr{Nothing}[]
end
