# A fast Fourier transform, a filter and the peaks of a noisy signal.
using Printf

function fft(x::AbstractVector{<:Complex})
    n = length(x)
    n == 1 && return collect(x)
    even, odd = fft(@view x[1:2:end]), fft(@view x[2:2:end])
    twiddled = cis.(-2π .* (0:n÷2-1) ./ n) .* odd
    return [even .+ twiddled; even .- twiddled]
end

function fft!(a::Vector{ComplexF64})
    n = length(a)
    j = 0
    for i in 1:n-1
        bit = n >> 1
        while j & bit != 0
            j ⊻= bit
            bit >>= 1
        end
        j |= bit
        i < j && ((a[i+1], a[j+1]) = (a[j+1], a[i+1]))
    end
    len = 2
    while len <= n
        root = exp(-2π * im / len)
        @inbounds for start in 1:len:n
            w = one(ComplexF64)
            for k in start:start+len÷2-1
                a[k], a[k+len÷2] = a[k] + w * a[k+len÷2], a[k] - w * a[k+len÷2]
                w *= root
            end
        end
        len *= 2
    end
    return a
end

ifft(x::Vector{ComplexF64}) = conj.(fft!(conj.(x))) ./ length(x)
hann(n::Int) = @. 0.5 - 0.5cos(2π * $(0:n-1) / (n - 1))

function main(rounds::Int)
    n = 256
    t = (0:n-1) ./ n
    noise = [mod(k * 7919, 101) / 101 - 0.5 for k in 1:n]
    signal = sin.(2π * 10 .* t) .+ 0.5 .* cos.(2π * 37 .* t) .+ 0.2noise
    spectrum = fft(complex.(signal .* hann(n)))
    println("both transforms agree: ", all(isapprox.(spectrum, fft!(ComplexF64.(signal .* hann(n))); atol = 1e-9)))
    power = abs2.(spectrum[1:n÷2])
    for bin in partialsortperm(power, 1:4; rev = true)
        @printf("bin %3d  %7.2f dB  phase %6.3f\n", bin - 1, 10log10(power[bin]), angle(spectrum[bin]))
    end
    smooth = copy(signal)
    for _ in 1:rounds
        bins = fft!(complex(smooth))
        bins[21:end-19] .*= 0.5
        smooth .= real.(ifft(bins))
    end
    @printf("left after filtering: %.4f\n", sqrt(sum((smooth .- sin.(2π * 10 .* t)) .^ 2) / n))
end

main(isempty(ARGS) ? 10 : parse(Int, ARGS[1]))
