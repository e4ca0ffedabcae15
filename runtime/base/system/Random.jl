# The part of Julia's Random that timed programs use.
export rand!, shuffle, shuffle!, randperm

# Seeds the numbers of the present task, and of those that it starts from now on. They differ from Julia's.
seed!(seed::Integer = rand(UInt64)) = Base.seed_task(seed % UInt64)

rand!(a::AbstractArray{T}) where {T} = a isa Array{<:Base.BitFloat} ? Base.fill_uniform!(a) : rand!(a, T)
rand!(a::AbstractArray, source) = Base.fill_by!(() -> rand(source), a)

function shuffle!(a::AbstractArray)
    for i in length(a):-1:2
        j = Base.random_index(i)
        a[i], a[j] = a[j], a[i]
    end
    return a
end

shuffle(a::AbstractArray) = shuffle!(Base.mutable_copy(a))
randperm(count::T) where {T<:Integer} =
    count >= 0 ? shuffle!(collect(T, 1:count)) : Base.throw_argument("the length of a permutation cannot be negative")
