# Blurs a picture, finds its edges and equalises its histogram.
struct RGB{T}
    r::T
    g::T
    b::T
end

Base.broadcastable(c::RGB) = Ref(c)
gray(c::RGB{UInt8}) = (0.299f0 * c.r + 0.587f0 * c.g + 0.114f0 * c.b) / 255
blend(a::RGB{T}, b::RGB{T}, t::Real) where {T} = RGB(round.(T, (a.r, a.g, a.b) .* (1 - t) .+ (b.r, b.g, b.b) .* t)...)

function scene(n::Int)
    sky, ground = RGB{UInt8}(90, 150, 250), RGB{UInt8}(40, 90, 20)
    image = [blend(sky, ground, i / n) for i in 1:n, _ in 1:n]
    disc = [hypot(i - n / 3, j - n / 2) < n / 5 for i in 1:n, j in 1:n]
    image[disc] .= RGB{UInt8}(255, 240, 100)
    image[end-n÷4:end, 2:n÷4] .= RGB{UInt8}(0, 0, 0)
    return image
end

function convolve(image::Matrix{T}, kernel::AbstractMatrix) where {T}
    out = zeros(T, size(image) .- size(kernel) .+ 1)
    for offset in CartesianIndices(kernel)
        di, dj = Tuple(offset) .- 1
        out .+= kernel[offset] .* @view image[(1:size(out, 1)) .+ di, (1:size(out, 2)) .+ dj]
    end
    return out
end

function equalise(image::Matrix{Float32}; levels::Int = 8)
    bins = clamp.(ceil.(Int, image .* levels), 1, levels)
    counts = zeros(Int, levels)
    @inbounds for bin in bins
        counts[bin] += 1
    end
    return Float32.(cumsum(counts) ./ length(bins))[bins], counts
end

function main(n::Int)
    image = gray.(scene(n))
    weights = Float32[1, 2, 1]
    blurred = convolve(image, weights .* permutedims(weights) ./ 16)
    sobel = Float32[-1 0 1; -2 0 2; -1 0 1]
    strength = hypot.(convolve(blurred, sobel), convolve(blurred, permutedims(sobel)))
    edges = (strength .> 0.5f0) .& .!isnan.(strength)
    for row in eachrow(edges[1:n÷12:end, 1:n÷24:end])
        println(join(ifelse.(row, '#', '.')))
    end
    flat, counts = equalise(blurred)
    println(typeof(edges), " ", sum(edges), " ", counts, " ", round.(extrema(flat); digits = 3), " ", eltype(flat))
end

main(isempty(ARGS) ? 24 : parse(Int, ARGS[1]))
