# A small language: tokens, a Pratt parser, a tree of abstract nodes, evaluation and derivatives.
# Argument: the number of points at which a formula is evaluated.

abstract type Node end

struct Num <: Node
    value::Float64
end
struct Var <: Node
    name::Symbol
end
struct Call <: Node
    name::Symbol
    argument::Node
end
struct Binary{Op} <: Node
    left::Node
    right::Node
end

const Token = Union{Float64,Symbol,Char}
const Env = Dict{Symbol,Float64}
const POWER = Dict('+' => 1, '-' => 1, '*' => 2, '/' => 2, '^' => 3)
const FUNCTIONS = Dict{Symbol,Function}(:sin => sin, :cos => cos, :exp => exp, :sqrt => sqrt)

function tokenize(text)
    tokens = Token[]
    i = 1
    while i <= length(text)
        c = text[i]
        if isdigit(c) || isletter(c)
            stop = something(findnext(ch -> !(isdigit(ch) || isletter(ch) || ch == '.'), text, i), length(text) + 1)
            word = text[i:stop-1]
            push!(tokens, isdigit(c) ? parse(Float64, word) : Symbol(word))
            i = stop
        else
            c == ' ' || push!(tokens, c)
            i += 1
        end
    end
    tokens
end

function parse_atom!(tokens)::Node
    isempty(tokens) && throw(ArgumentError("the formula ends too soon"))
    token = popfirst!(tokens)
    token isa Float64 && return Num(token)
    token isa Symbol && return haskey(FUNCTIONS, token) ? Call(token, parse_atom!(tokens)) : Var(token)
    token == '-' && return Binary{:-}(Num(0), parse_formula!(tokens, 3))
    token == '(' || throw(ArgumentError("unexpected $token"))
    inner = parse_formula!(tokens)
    popfirst!(tokens)
    inner
end

function parse_formula!(tokens, least = 1)
    left = parse_atom!(tokens)
    while !isempty(tokens) && get(POWER, tokens[1], 0) >= least
        op = popfirst!(tokens)
        left = Binary{Symbol(op)}(left, parse_formula!(tokens, POWER[op] + (op != '^')))
    end
    left
end

evaluate(n::Num, ::Env) = n.value
evaluate(v::Var, env::Env) = env[v.name]
evaluate(c::Call, env::Env)::Float64 = FUNCTIONS[c.name](evaluate(c.argument, env))
evaluate(b::Binary{:+}, env::Env) = evaluate(b.left, env) + evaluate(b.right, env)
evaluate(b::Binary{:-}, env::Env) = evaluate(b.left, env) - evaluate(b.right, env)
evaluate(b::Binary{:*}, env::Env) = evaluate(b.left, env) * evaluate(b.right, env)
evaluate(b::Binary{:/}, env::Env) = evaluate(b.left, env) / evaluate(b.right, env)
evaluate(b::Binary{:^}, env::Env) = evaluate(b.left, env)^evaluate(b.right, env)

Base.show(io::IO, n::Num) = print(io, isinteger(n.value) ? Int(n.value) : n.value)
Base.show(io::IO, v::Var) = print(io, v.name)
Base.show(io::IO, c::Call) = print(io, c.name, "(", c.argument, ")")
Base.show(io::IO, b::Binary{Op}) where {Op} = print(io, "(", b.left, " ", Op, " ", b.right, ")")

Base.:+(a::Node, b::Node) = a == Num(0) ? b : b == Num(0) ? a : Binary{:+}(a, b)
Base.:+(a::Num, b::Num) = Num(a.value + b.value)
Base.:-(a::Node, b::Node) = b == Num(0) ? a : Binary{:-}(a, b)
Base.:*(a::Node, b::Node) = Num(0) in (a, b) ? Num(0) : a == Num(1) ? b : b == Num(1) ? a : Binary{:*}(a, b)

derive(::Num, x) = Num(0)
derive(v::Var, x) = Num(v.name == x)
derive(b::Binary{:+}, x) = derive(b.left, x) + derive(b.right, x)
derive(b::Binary{:-}, x) = derive(b.left, x) - derive(b.right, x)
derive(b::Binary{:*}, x) = derive(b.left, x) * b.right + b.left * derive(b.right, x)
derive(b::Binary{:^}, x) = b.right * Binary{:^}(b.left, b.right::Num + Num(-1)) * derive(b.left, x)
function derive(c::Call, x)
    outer = c.name == :sin ? Call(:cos, c.argument) : c.name == :exp ? c : error("no rule for ", c.name)
    outer * derive(c.argument, x)
end

formula(text) = text |> tokenize |> parse_formula!

function integrate(f::Node, from, to, points)
    env, width, area = Env(), (to - from) / points, 0.0
    for k in 1:points
        env[:x] = from + (k - 0.5) * width
        area += evaluate(f, env) * width
    end
    area
end

points = isempty(ARGS) ? 3000 : parse(Int, ARGS[1])
f = formula("x^3 * sin(2 * x) - exp(x * 0.5) + 4")
df = derive(f, :x)
println("f  = $f\nf' = $df")
println("∫f' = ", round(integrate(df, 0, 2, points), digits = 4))
println("f(2) - f(0) = ", round(evaluate(f, Env(:x => 2)) - evaluate(f, Env(:x => 0)), digits = 4))

for text in ("2 ^ 3 ^ 2", "-2 ^ 2 + 1 / 0", "y + 1", "3 *", "sqrt(1 - 5)", ")")
    result = try
        evaluate(formula(text), Env())
    catch problem
        problem isa KeyError ? "unknown $(repr(problem.key))" : problem isa ArgumentError ? problem.msg : typeof(problem)
    end
    println(rpad(text, 16), "=> ", result)
end
try
    derive(formula("1 / x"), :x)
catch problem
    println(problem isa MethodError)
end
