# Statistics of a generated text: frequencies, pairs, anagrams, wrapping. Argument: the number of sentences.

const SUBJECTS = ["The miller", "A stray cat", "Our neighbour", "Émile", "The night nurse", "Nobody"]
const VERBS = split("mends paints listens-to forgets counts carries silences enlists")
const OBJECTS = ("the stone bridge", "nine notes", "a silent tinsel star", "the café's tones", "an onset of rain")
const ENDINGS = [".", "!", "?", ", again.", "; it's late."]

function make_picker(seed)
    state = UInt32(seed)
    return function (choices)
        state ⊻= state << 13
        state ⊻= state >> 17
        state ⊻= state << 5
        choices[state % length(choices) + 1]
    end
end

function make_text(sentences)
    pick = make_picker(2024)
    buffer = IOBuffer()
    for i in 1:sentences
        print(buffer, pick(SUBJECTS), ' ', pick(VERBS), ' ', pick(OBJECTS), pick(ENDINGS))
        print(buffer, i % 4 == 0 ? '\n' : ' ')
    end
    String(take!(buffer))
end

normalise(word) = lowercase(strip(word, ['.', ',', '!', '?', ';']))

function tally(items)
    counts = Dict{eltype(items),Int}()
    for item in items
        counts[item] = get(counts, item, 0) + 1
    end
    counts
end

top(counts, n) = first(sort(collect(counts), by = p -> (-p.second, p.first)), n)

function anagram_groups(words)
    groups = Dict{String,Vector{String}}()
    for word in words
        key = join(sort(collect(word)))
        push!(get!(groups, key, String[]), word)
    end
    sort([sort(group) for group in values(groups) if length(group) > 1], by = first)
end

function wrap(text, width)
    lines = String[]
    line = ""
    for word in split(text)
        if isempty(line)
            line = String(word)
        elseif length(line) + 1 + length(word) ≤ width
            line *= " " * word
        else
            push!(lines, line)
            line = String(word)
        end
    end
    isempty(line) || push!(lines, line)
    lines
end

rotate(c::Char) = 'a' <= c <= 'z' ? 'a' + mod(c - 'a' + 13, 26) : 'A' <= c <= 'Z' ? 'A' + (c - 'A' + 13) % 26 : c

function main(sentences)
    text = make_text(sentences)
    lines = split(chomp(text), '\n')
    words = [normalise(word) for line in lines for word in split(replace(line, "-" => " "))]
    println(length(lines), " lines, ", length(words), " words, ", length(text), " characters, ", ncodeunits(text), " bytes")

    counts = tally(words)
    for (rank, (word, n)) in enumerate(top(counts, 6))
        println(lpad(rank, 2), ". ", rpad(word, 10, '.'), lpad(n, 6), " ", "#"^(20n ÷ sentences))
    end
    pairs_seen = tally([(words[i], words[i+1]) for i in 1:length(words)-1])
    foreach(println, top(pairs_seen, 3))

    vocabulary = sort!(collect(keys(counts)))
    println("longest: ", vocabulary[argmax(map(length, vocabulary))])
    println("not ASCII: ", filter(w -> !all(isascii, w), vocabulary))
    println("anagrams: ", join((join(group, "/") for group in anagram_groups(vocabulary)), ", ", " and "))
    println("vowels: ", count(in("aeiou"), text), ", capitals: ", count(isuppercase, text))
    println("questions: ", count(line -> endswith(line, "?"), lines), ", cats: ", count(l -> occursin("cat", l), lines))

    for line in wrap(lines[1], 36)
        println("|", rpad(line, 36), "|")
    end
    secret = map(rotate, lines[2])
    println(uppercasefirst(first(secret, 30)), "… ", map(rotate, secret) == lines[2])
    println(repr(lines[end][1:findfirst(' ', lines[end])]))
end

main(length(ARGS) > 0 ? parse(Int, ARGS[1]) : 400)
