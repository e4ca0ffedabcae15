# k-means on standardised points, and a table of the clusters.
using Printf
using Random

mean(x::AbstractArray; dims) = sum(x; dims) ./ size(x, dims)
std(x::AbstractArray; dims) = sqrt.(sum(abs2, x .- mean(x; dims); dims) ./ (size(x, dims) - 1))

function blobs(count::Int)
    centres = [0.0 5.0 0.0 6.0; 0.0 0.0 7.0 8.0; 1.0 2.0 3.0 4.0]
    offsets = [sin(1.7i * d + d) for d in 1:3, i in 1:count]
    return centres[:, mod1.(1:count, 4)] .+ offsets
end

function distance2(a::AbstractVector, b::AbstractVector)
    total = 0.0
    @fastmath @inbounds for i in eachindex(a)
        total += (a[i] - b[i])^2
    end
    return total
end

function kmeans(points::Matrix{Float64}, k::Int; rounds::Int = 20)
    centres = points[:, 1:k]
    labels = zeros(Int, size(points, 2))
    for round in 1:rounds
        previous = copy(labels)
        for i in shuffle(eachindex(labels))
            labels[i] = @views argmin(c -> distance2(points[:, i], centres[:, c]), 1:k)
        end
        for c in 1:k
            centres[:, c] .= vec(mean(points[:, labels .== c]; dims = 2))
        end
        all(labels .== previous) && return (; centres, labels, rounds = round)
    end
    return (; centres, labels, rounds)
end

function main(count::Int)
    Random.seed!(1)
    raw = blobs(count)
    points = (raw .- mean(raw; dims = 2)) ./ std(raw; dims = 2)
    timed = @timed kmeans(points, 4)
    (; centres, labels, rounds) = timed.value
    println("settled in $rounds rounds: ", timed.time >= 0)
    rows = map(1:4) do c
        members = findall(labels .== c)
        (cluster = c, size = length(members), spread = sum(distance2.(eachcol(points[:, members]), Ref(centres[:, c]))))
    end
    for row in sort(rows; by = r -> r.spread)
        @printf("%d  %5d  %8.3f  %s\n", row.cluster, row.size, row.spread, round.(centres[:, row.cluster]; digits = 2))
    end
    println(extrema(getfield.(rows, :size)), " ", keys(first(rows)), " ", sort(randperm(5)))
end

main(isempty(ARGS) ? 200 : parse(Int, ARGS[1]))
