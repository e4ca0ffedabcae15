# Huffman and LZW coding of bytes, with checksums. Argument: the number of words in the message.

abstract type Tree end
struct Leaf <: Tree
    weight::Int
    byte::UInt8
end
struct Fork <: Tree
    weight::Int
    zero::Tree
    one::Tree
end
Fork(a::Tree, b::Tree) = Fork(a.weight + b.weight, a, b)

const CRC_TABLE = map(0:255) do n
    c = UInt32(n)
    for _ in 1:8
        c = isodd(c) ? 0xedb88320 ⊻ (c >> 1) : c >> 1
    end
    c
end

crc32(bytes) = ~foldl((crc, byte) -> CRC_TABLE[(crc⊻byte)&0xff+1] ⊻ (crc >> 8), bytes; init = typemax(UInt32))

function fnv(bytes)
    h = 0xcbf29ce484222325
    for byte in bytes
        h = xor(h, byte) * 0x00000100000001b3
    end
    h
end

function build_tree(bytes::AbstractVector{UInt8})
    weights = zeros(Int, 256)
    for byte in bytes
        weights[byte+1] += 1
    end
    trees = Tree[Leaf(w, i - 1) for (i, w) in enumerate(weights) if w > 0]
    while length(trees) > 1
        sort!(trees, by = t -> t.weight, rev = true)
        push!(trees, Fork(pop!(trees), pop!(trees)))
    end
    only(trees)
end

codes!(table, leaf::Leaf, prefix) = (table[leaf.byte] = prefix; table)
function codes!(table, fork::Fork, prefix)
    codes!(table, fork.zero, [prefix; false])
    codes!(table, fork.one, vcat(prefix, [true]))
end

function huffman_pack(bytes, table)
    packed, used = UInt8[], 0
    for byte in bytes, bit in table[byte]
        used % 8 == 0 && push!(packed, 0x00)
        packed[end] |= UInt8(bit) << (7 - used % 8)
        used += 1
    end
    packed, used
end

function huffman_unpack(packed, bits, root::Fork)
    bytes = sizehint!(UInt8[], bits ÷ 4)
    node::Tree = root
    for i in 0:bits-1
        node = (packed[i>>3+1] >> (7 - i & 7)) & 1 == 1 ? node.one : node.zero
        if node isa Leaf
            push!(bytes, node.byte)
            node = root
        end
    end
    bytes
end

function lzw_pack(bytes)
    known = Dict{Tuple{UInt16,UInt8},UInt16}()
    codes = UInt16[]
    run = UInt16(bytes[1])
    for byte in bytes[2:end]
        if haskey(known, (run, byte))
            run = known[(run, byte)]
        else
            push!(codes, run)
            length(known) < 4096 - 256 && (known[run, byte] = 256 + length(known))
            run = UInt16(byte)
        end
    end
    push!(codes, run)
end

function lzw_unpack(codes)
    phrases = [[b % UInt8] for b in 0:255]
    previous = phrases[codes[1]+1]
    bytes = copy(previous)
    for code in codes[2:end]
        phrase = code < length(phrases) ? phrases[code+1] : [previous..., previous[1]]
        append!(bytes, phrase)
        length(phrases) < 4096 && push!(phrases, push!(copy(previous), phrase[1]))
        previous = phrase
    end
    bytes
end

entropy(bytes) = -sum(p * log2(p) for p in (count(==(b), bytes) / length(bytes) for b in sort(unique(bytes))))

function main(words)
    vocabulary = split("sample the stack and count each frame naïvely ✓ twice")
    message = join((vocabulary[(i*i÷3+i÷7)%length(vocabulary)+1] for i in 1:words), " ")
    bytes = Vector{UInt8}(message)
    println(length(bytes), " bytes, starting ", bytes[1:4], ", entropy ", round(entropy(bytes), digits = 3))
    println("crc ", string(crc32(bytes), base = 16), " ", repr(crc32(codeunits("123456789"))), " fnv ", repr(fnv(bytes)))

    tree = build_tree(bytes)
    table = codes!(Dict{UInt8,Vector{Bool}}(), tree, Bool[])
    for byte in sort(collect(keys(table)), by = b -> (length(table[b]), b))[1:4]
        println(repr(Char(byte)), " => ", join(map(Int, table[byte])))
    end
    packed, bits = huffman_pack(bytes, table)
    println("huffman: ", length(packed), " bytes, back again: ", String(huffman_unpack(packed, bits, tree)) == message)
    codes = lzw_pack(bytes)
    println("lzw: ", length(codes), " codes up to ", maximum(codes), ", back again: ", lzw_unpack(codes) == bytes)
end

main(isempty(ARGS) ? 700 : parse(Int, ARGS[1]))
