# A small Scheme.
# slow modes: no all
struct Env
    vars::Dict{Symbol,Any}
    parent::Union{Env,Nothing}
end
struct Lambda
    params::Vector{Symbol}
    body
    env::Env
end
struct LispError <: Exception
    msg::String
end
Base.showerror(io::IO, e::LispError) = print(io, "lisp: ", e.msg)

tokenize(s) = split(replace(s, "(" => " ( ", ")" => " ) ", "'" => " ' "))
atom(t) = something(tryparse(Int, t), tryparse(Float64, t), Symbol(t))

function readexpr!(tokens)
    isempty(tokens) && throw(LispError("unexpected end"))
    t = popfirst!(tokens)
    if t == "("
        list = []
        while first(tokens) != ")"
            push!(list, readexpr!(tokens))
        end
        popfirst!(tokens)
        list
    elseif t == "'"
        Any[:quote, readexpr!(tokens)]
    else
        atom(t)
    end
end

function lookup(env::Env, name::Symbol)
    e = env
    while e !== nothing
        haskey(e.vars, name) && return e.vars[name]
        e = e.parent
    end
    throw(LispError("unbound $name"))
end

evaluate(x::Number, env) = x
evaluate(x::Symbol, env) = lookup(env, x)
function evaluate(x::Vector, env)
    head = x[1]
    head == :quote && return x[2]
    head == :if && return evaluate(evaluate(x[2], env) ? x[3] : x[4], env)
    head == :define && return env.vars[x[2]] = evaluate(x[3], env)
    head == :lambda && return Lambda(Symbol[p for p in x[2]], x[3], env)
    f, args... = [evaluate(e, env) for e in x]
    apply(f, args)
end
apply(f::Function, args) = f(args...)
apply(f::Lambda, args) = evaluate(f.body, Env(Dict{Symbol,Any}(zip(f.params, args)), f.env))

unparse(x::Vector) = "(" * join(map(unparse, x), " ") * ")"
unparse(::Lambda) = "#<lambda>"
unparse(x) = string(x)

function main()
    env = Env(Dict{Symbol,Any}(:+ => +, :- => -, :* => *, :< => <, :(=) => ==, :car => first,
        :cdr => x -> x[2:end], :cons => (a, b) -> Any[a; b], :null => isempty, :list => (xs...) -> Any[xs...]), nothing)
    program = """
        (define fib (lambda (n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2))))))
        (fib 21)
        (define map (lambda (f l) (if (null l) '() (cons (f (car l)) (map f (cdr l))))))
        (map (lambda (x) (* x 1.5)) (list 1 2 3))
        (map fib '(10 11 12 13))
        (oops 1)
        """
    tokens = tokenize(program)
    while !isempty(tokens)
        try
            println(unparse(evaluate(readexpr!(tokens), env)))
        catch e
            e isa LispError || rethrow()
            println(sprint(showerror, e))
        end
    end
end
main()
