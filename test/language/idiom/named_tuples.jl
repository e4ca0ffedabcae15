# Named tuples, `@kwdef` and `@enum`.
fails(f) = try f(); "no error" catch e; nameof(typeof(e)) end

point = (x = 1, y = 2.5, name = "p")
println(point, " ", typeof(point), " ", point.x, point[2], point[:name], point[end])
println(keys(point), values(point), length(point), collect(point), Tuple(point), (a = 1,), (;), NamedTuple())
x, y = point
(; name) = point
println(x, y, name, " ", (; x, y), (; point.name), (; point..., x = 0, :z => 3), (a = 1, point...))
println(merge(point, (y = 0, w = 1)), haskey(point, :x), haskey(point, :q), get(point, :q, 7), isempty((;)))
println(map(string, point), map(+, (a = 1, b = 2), (a = 10, b = 20)), sum((a = 1, b = 2)), " ", (values = 1,).values)
println(point == (x = 1.0, y = 2.5, name = "p"), (a = 1,) == (b = 1,), (a = 1,) === (a = 1,), (a = 1, b = 2) < (a = 1, b = 3))
println(NamedTuple{(:p, :q)}((1, 2)), NamedTuple{(:y,)}(point), point[(:x,)], NamedTuple(Dict(:k => 1)), Base.setindex(point, 9, :x))
println(fails(() -> point.z), " ", fails(() -> point.x = 2), " ", fails(() -> point[4]), " ", point isa NamedTuple)
println(fieldnames(typeof(point)), propertynames(point), nfields(point), getfield(point, 2), getproperty(point, :x), isbits((a = 1,)))
for (key, value) in pairs(point)
    print(key, "=", value, " ")
end
println()

records = [(id = i, score = i / 2) for i in 3:-1:1]
println(records, " ", sort(records, by = r -> r.score), " ", eltype(records), " ", first.(records))
display(records)
typed = @NamedTuple{id::Int, score::Float64}[]
push!(typed, (id = 1, score = 2))
println(typed, Dict((a = 1,) => 2)[(a = 1,)], [(a = "x", b = [1])], [(a = 0x01, b = true)], deepcopy((a = [1],)))

area(; width, height = 2) = width * height
gather(; options...) = values(options)
norm2((; x, y)) = x^2 + y^2
function total(rows)
    s = 0.0
    for (; id, score) in rows
        s += id * score
    end
    return (sum = s, count = length(rows))
end
println(area(; (width = 3,)...), gather(a = 1, b = "c"), gather(k = 1).k, norm2(point), total(records), total(records).sum)

Base.@kwdef struct Options
    size::Int = 10
    rate::Float64 = 1 / size
    label = "none"
    required::Symbol
end
@kwdef mutable struct Box{T<:Real} <: Number
    low::T = 0.0
    high::T = 1.0
end
println(Options(required = :a), Options(size = 4, required = :b), Options(1, 2, 3, :c), fails(() -> Options()))
println(Box(), Box(low = 1, high = 2), Box{Float32}(high = 3))

@enum Color red green = 5 blue
@enum Suit::UInt8 begin
    clubs = 1
    hearts
end
println(red, " ", Int(blue), " ", Color(5), " ", instances(Color), " ", string(hearts), " ", repr(Symbol(clubs)), " ", Integer(hearts) |> typeof)
println([red, blue], " ", red < green, " ", typemax(Color), " ", Color <: Enum, " ", isbits(red), " ", Dict(red => 1)[red], " ", "$green")
println(fails(() -> Color(1)), " ", [red, blue] .== red, " ", Int.(instances(Suit)), " ", sizeof(Suit), " ", (red, 1))
display(green)
display([red, blue])
