# Dynamic programming: alignment, packing, counting and memoised recursion. Argument: the size of the inputs.

function strand(n::Int, seed::Int)::String
    letters = Vector{Char}(undef, n)
    for i = 1:n
        seed = (seed * 75 + 74) % 65537
        letters[i] = "ACGT"[seed%4+1]
    end
    return String(letters)
end

function edit_distance(a::AbstractString, b::AbstractString)
    above = collect(0:length(b))
    row = similar(above)
    for (i, x) in enumerate(a)
        row[1] = i
        for (j, y) in enumerate(b)
            row[j+1] = min(above[j+1] + 1, row[j] + 1, above[j] + (x != y))
        end
        above, row = row, above
    end
    return last(above)
end

function common_subsequence(a, b)
    m, n = length(a), length(b)
    table = zeros(Int32, m + 1, n + 1)
    @inbounds for j = 1:n, i = 1:m
        table[i+1, j+1] = a[i] == b[j] ? table[i, j] + 1 : max(table[i, j+1], table[i+1, j])
    end
    found = Char[]
    while m > 0 && n > 0
        if a[m] == b[n]
            push!(found, a[m])
            m -= 1; n -= 1
        elseif table[m, n+1] >= table[m+1, n]
            m -= 1
        else
            n -= 1
        end
    end
    @assert length(found) == table[end, end] "the walk back lost letters"
    return join(reverse(found))
end

function knapsack(items::Vector{Tuple{Int,Int}}, capacity::Int)
    best = zeros(Int, capacity + 1)
    for (weight, value) in items, room = capacity:-1:weight
        best[room+1] = max(best[room+1], best[room+1-weight] + value)
    end
    best[end]
end

function ways_to_pay(amount, coins...; modulus = 1_000_000_007)
    ways = [1; zeros(Int, amount)]
    for coin in coins
        for total = coin:amount
            ways[total+1] = (ways[total+1] + ways[total+1-coin]) % modulus
        end
    end
    ways[amount+1]
end

function rising_length(values)
    tails = eltype(values)[]
    for value in values
        at = searchsortedfirst(tails, value)
        at > length(tails) ? push!(tails, value) : (tails[at] = value)
    end
    length(tails)
end

function chain_order(dims)
    memo = Dict{Tuple{Int,Int},Tuple{Int,String}}()
    function solve(i, j)
        i == j && return (0, string('A' + i - 1))
        get!(memo, (i, j)) do
            minimum(i:j-1) do k
                (left_cost, left), (right_cost, right) = solve(i, k), solve(k + 1, j)
                (left_cost + right_cost + dims[i] * dims[k+1] * dims[j+1], "($left$right)")
            end
        end
    end
    solve(1, length(dims) - 1)
end

function pascal(rows)
    triangle = zeros(Int, rows, rows)
    triangle[:, 1] = ones(Int, rows)
    for i = 2:rows, j = 2:i
        triangle[i, j] = triangle[i-1, j-1] + triangle[i-1, j]
    end
    triangle
end

let n = isempty(ARGS) ? 120 : parse(Int, ARGS[1])
    a, b = strand(n, 1), strand(n + 10, 2)
    @show edit_distance("kitten", "sitting")
    @show edit_distance(a, b)
    shared = common_subsequence(a, b)
    println("common: ", length(shared), " letters, from ", shared[1:20])
    println("knapsack: ", knapsack([(i * 7 % 23 + 1, i * 31 % 47) for i in 1:n], 3n))
    println("ways: ", ways_to_pay(10n, 1, 2, 5, 10, 20, 50), " and ", ways_to_pay(10n, (3:4:19)...; modulus = 1000))
    println("rising: ", rising_length([powermod(7, i, 10007) for i in 1:10n]))
    cost, order = chain_order([30, 35, 15, 5, 10, 20, 25, 8, 40])
    println("chain: $order costs $cost")
    triangle = pascal(6)
    println(triangle[end, :], " ", size(triangle), " ", triangle[2:4, 1:3])
end
