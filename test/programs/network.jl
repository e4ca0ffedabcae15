# A small neural network in Float32, trained on a spiral.
module Layers

export Dense, forward!, backward!, descend!

struct Dense{F,G}
    weights::Matrix{Float32}
    bias::Vector{Float32}
    output::Vector{Float32}
    delta::Vector{Float32}
    upstream::Vector{Float32}
    activation::F
    slope::G
end

function Dense((inputs, outputs)::Pair{Int,Int}, activation, slope)
    weights = Float32[((7i + 13j) % 17 - 8) / 12 for i in 1:inputs, j in 1:outputs]
    return Dense(weights, zeros(Float32, outputs), zeros(Float32, outputs), zeros(Float32, outputs),
                 zeros(Float32, inputs), activation, slope)
end

Base.@propagate_inbounds function dot(a::AbstractVector{T}, b::AbstractVector{T}) where {T}
    @boundscheck length(a) == length(b) || throw(DimensionMismatch("lengths differ"))
    total = zero(T)
    @simd for i in eachindex(a, b)
        total += a[i] * b[i]
    end
    return total
end

function forward!(layer::Dense, x::AbstractVector{Float32})
    for (j, column) in enumerate(eachcol(layer.weights))
        layer.output[j] = @inbounds dot(column, x)
    end
    return layer.output .= layer.activation.(layer.output .+ layer.bias)
end

function backward!(layer::Dense, gradient::AbstractVector{Float32})
    @. layer.delta = gradient * layer.slope(layer.output)
    @views for i in axes(layer.weights, 1)
        layer.upstream[i] = dot(layer.weights[i, :], layer.delta)
    end
    return layer.upstream
end

function descend!(layer::Dense, x::AbstractVector{Float32}, rate::Float32)
    layer.weights .-= rate .* x .* reshape(layer.delta, 1, :)
    layer.bias .-= rate .* layer.delta
end

end

using .Layers
using Printf

softsign(x::Real) = x / (1 + abs(x))

function main(epochs::Int)
    turns = range(0.5f0, 3.0f0; length = 20)
    samples = [(input = side .* [t * cos(t), t * sin(t)] ./ 3, label = Float32(side)) for t in turns for side in (-1, 1)]
    hidden = Dense(2 => 12, softsign, y -> (1 - abs(y))^2)
    last = Dense(12 => 1, identity, one)
    for epoch in 1:epochs
        loss = 0.0f0
        for (; input, label) in samples
            miss = forward!(last, forward!(hidden, input)) .- label
            loss += only(miss)^2
            backward!(hidden, backward!(last, miss))
            descend!(last, hidden.output, 0.05f0)
            descend!(hidden, input, 0.05f0)
        end
        epoch in (1, 5, 10) && @printf("epoch %2d  loss %.2f  %s\n", epoch, loss / length(samples), typeof(loss))
    end
    right = count(s -> sign(forward!(last, forward!(hidden, s.input))[1]) == s.label, samples)
    println(right > 30 ? "most" : "few", " of ", length(samples), " are right")
end

main(isempty(ARGS) ? 10 : parse(Int, ARGS[1]))
