# A JSON reader and writer, and a round trip through them. Argument: the number of records.

struct JSONError <: Exception
    message::String
    position::Int
end

Base.showerror(io::IO, e::JSONError) = print(io, "bad JSON at byte ", e.position, ": ", e.message)

mutable struct Reader
    text::String
    at::Int
end

current(r::Reader) = r.at > lastindex(r.text) ? '\0' : r.text[r.at]
fail(r::Reader, message) = throw(JSONError(message, r.at))

function advance!(r::Reader)
    c = current(r)
    c == '\0' && fail(r, "unexpected end")
    r.at = nextind(r.text, r.at)
    c
end

function skip_spaces!(r::Reader)
    while isspace(current(r))
        advance!(r)
    end
end

accept!(r::Reader, c::Char) = (skip_spaces!(r); current(r) == c && (advance!(r); true))
expect!(r::Reader, c::Char) = accept!(r, c) || fail(r, "expected $(repr(c)), found $(repr(current(r)))")

const ESCAPES = Dict('n' => '\n', 't' => '\t', '"' => '"', '\\' => '\\', '/' => '/')

function read_string!(r::Reader)
    expect!(r, '"')
    out = IOBuffer()
    while (c = advance!(r)) != '"'
        if c == '\\'
            c = advance!(r)
            c = c == 'u' ? Char(parse(Int, String([advance!(r) for _ in 1:4]), base = 16)) : ESCAPES[c]
        end
        write(out, c)
    end
    String(take!(out))
end

function read_number!(r::Reader)
    start = r.at
    while isdigit(current(r)) || current(r) in "+-.eE"
        advance!(r)
    end
    digits = SubString(r.text, start, r.at - 1)
    value = tryparse(Int, digits)
    value === nothing || return value
    value = tryparse(Float64, digits)
    isnothing(value) ? fail(r, "no value") : value
end

function read_list!(read_item, r::Reader, closer::Char)
    accept!(r, closer) && return
    while true
        read_item()
        accept!(r, ',') || return expect!(r, closer)
    end
end

function read_value!(r::Reader)
    if accept!(r, '[')
        items = Any[]
        read_list!(() -> push!(items, read_value!(r)), r, ']')
        return items
    elseif accept!(r, '{')
        fields = Dict{String,Any}()
        read_list!(r, '}') do
            key = read_string!(r)
            expect!(r, ':')
            fields[key] = read_value!(r)
        end
        return fields
    end
    for (word, value) in ("true" => true, "false" => false, "null" => nothing)
        if startswith(SubString(r.text, r.at), word)
            r.at += length(word)
            return value
        end
    end
    current(r) == '"' ? read_string!(r) : read_number!(r)
end

from_json(text::AbstractString) = read_value!(Reader(text, 1))

to_json(::Nothing) = "null"
to_json(x::Union{Bool,Int,Float64}) = string(x)
to_json(s::AbstractString) = '"' * replace(s, "\\" => "\\\\", "\"" => "\\\"", "\n" => "\\n", "\t" => "\\t") * '"'
to_json(v::AbstractVector) = "[" * join(map(to_json, v), ",") * "]"
to_json(d::AbstractDict) = "{" * join(("$(to_json(k)):$(to_json(d[k]))" for k in sort(collect(keys(d)))), ",") * "}"

depth(x) = 0
depth(v::Vector) = 1 + maximum(depth, v; init = 0)
depth(d::Dict) = depth(collect(values(d)))

record(i) = Dict("id" => i, "name" => "item \"$i\" ½", "price" => i / 8, "tags" => ["t$k" for k in 1:i%4],
                 "stock" => iseven(i) ? nothing : Dict("shelf" => i % 7, "cold" => i % 3 == 0))

function main(n)
    sample = from_json("""
        {"title": "caf\\u00e9\\tbar", "sizes": [1, -2.5e3, [], [[0.1]]],
         "open": true, "owner": null}
        """)
    println(to_json(sample), " depth ", depth(sample))
    println(sample["sizes"])

    records = [record(i) for i in 1:n]
    text = to_json(records)
    back = from_json(text)
    println(sizeof(text), " bytes; same after a round trip: ", back == records)
    println(to_json(back[3]))
    println("total price ", sum(r["price"] for r in back), ", in stock ", count(r -> r["stock"] !== nothing, back))

    for bad in ["[1, 2", "{\"a\" 1}", "[?]", "\"open"]
        try
            from_json(bad)
        catch e
            e isa JSONError || rethrow()
            showerror(stdout, e)
            println()
        end
    end
end

main(isempty(ARGS) ? 120 : parse(Int, ARGS[1]))
