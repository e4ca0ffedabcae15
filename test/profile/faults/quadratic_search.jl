# Planted fault: distinct (asks a vector, not a set, whether it has seen each word)
next(state::Int)::Int = (state * 1103515245 + 12345) % 2147483648

function make_words(count::Int)::Vector{String}
    state = 7
    words = String[]
    for _ in 1:count
        state = next(state)
        push!(words, "w" * string(state ÷ 256 % 30000))
    end
    return words
end

function distinct(words::Vector{String})::Vector{String}
    seen = String[]
    for word in words
        if !(word in seen)
            push!(seen, word)
        end
    end
    return seen
end

longest(words::Vector{String})::Int = maximum(length(word) for word in words)

function main()
    words = make_words(25000)
    println(length(distinct(words)), " ", longest(words))
end

main()
