# Simulates a quantum circuit on a vector of amplitudes: Grover's search and a Fourier transform.
module Qubits

export Register, apply!, controlled!, probabilities, H, X, phase

const H = ComplexF32[1 1; 1 -1] ./ √2.0f0
const X = ComplexF32[0 1; 1 0]
phase(θ::Real) = ComplexF32[1 0; 0 cis(θ)]

struct Register
    amplitudes::Vector{ComplexF32}
    width::Int
end

Register(width::Int) = Register([1; zeros(ComplexF32, 2^width - 1)], width)

function controlled!(register::Register, gate::Matrix{ComplexF32}, target::Int, controls::Int...)
    ψ = register.amplitudes
    bit, mask = 1 << (target - 1), reduce(|, 1 .<< (controls .- 1); init = 0)
    a, c, b, d = gate
    @inbounds for i in 0:length(ψ)-1
        (i & bit == 0 && i & mask == mask) || continue
        low, high = ψ[i+1], ψ[i+bit+1]
        ψ[i+1], ψ[i+bit+1] = a * low + b * high, c * low + d * high
    end
    return register
end

apply!(register::Register, gate::Matrix{ComplexF32}, targets = 1:register.width) =
    (foreach(target -> controlled!(register, gate, target), targets); register)
probabilities(register::Register) = abs2.(register.amplitudes)

end

using .Qubits
using Printf

function grover(width::Int, marked::Int)
    register = apply!(Register(width), H)
    ψ = register.amplitudes
    for _ in 1:floor(Int, π / 4 * √(2^width))
        ψ[marked+1] *= -1
        apply!(register, H)
        ψ[2:end] .*= -1
        apply!(register, H)
    end
    return findmax(probabilities(register))
end

function fourier!(register::Register)
    for target in register.width:-1:1
        apply!(register, H, (target,))
        for control in target-1:-1:1
            controlled!(register, phase(π / 2^(target - control)), target, control)
        end
    end
    return register
end

width = isempty(ARGS) ? 5 : parse(Int, ARGS[1])
chance, found = grover(width, 11)
@printf("found %d with probability %.2f\n", found - 1, chance)
ψ = fourier!(apply!(Register(3), X, [1, 2])).amplitudes
println(round.(ψ; digits = 3) .+ 0.0f0im .+ 0)
println(sum(abs2, ψ) ≈ 1, " ", round.(Int, rad2deg.(angle.(ψ[3:6]))))
