# Each step runs for a known time, in a way that the reader must see through.
using LinearAlgebra

# Of this thread alone.
function cpu_seconds()::Float64
    time = Ref((0, 0))
    ccall(:clock_gettime, Cint, (Cint, Ref{Tuple{Int,Int}}), 3, time)
    return time[][1] + time[][2] / 1e9
end

@inline blend(x::Float64)::Float64 = sqrt(x * x + 1.0) / (x + 2.0)  # inlined

@noinline function compute(seconds::Float64)::Float64
    stop, sum = cpu_seconds() + seconds, 0.0
    while cpu_seconds() < stop
        for i in 1:100_000
            sum += blend(sum + i)
        end
    end
    return sum
end

function in_macro(seconds::Float64; width::Int = 100_000)::Float64
    stop, sum = cpu_seconds() + seconds, 0.0
    while cpu_seconds() < stop
        @simd for i in 1:width
            sum += sin(i)  # in a macro
        end
    end
    return sum
end

@noinline function multiply(seconds::Float64)::Nothing
    stop, square = cpu_seconds() + seconds, ones(500, 500)
    product = similar(square)
    while cpu_seconds() < stop
        mul!(product, square, square)  # BLAS
    end
end

@noinline function square(seconds::Float64)::Nothing
    stop, number, product = cpu_seconds() + seconds, big(3)^200_000, big(0)
    while cpu_seconds() < stop
        Base.GMP.MPZ.mul!(product, number, number)  # GMP
    end
end

function collect_garbage(seconds::Float64)::Nothing
    stop = cpu_seconds() + seconds
    while cpu_seconds() < stop
        GC.gc()  # collects
    end
end

BLAS.set_num_threads(2)
compute(0.3)  # first statement
if isempty(ARGS)
    compute(0.1)  # second statement
    @elapsed begin
        compute(0.1)  # third statement
    end
end
in_macro(0.2)
multiply(0.3)
square(0.2)
collect_garbage(0.2)
@elapsed compute(0.1)  # starts with a macro
@sync compute(0.1)  # interpreted macro
[(sort!(rand(1_000_000)); i) for i in 1:4]  # generator
