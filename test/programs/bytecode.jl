# An assembler and a stack machine with traps. Argument: the limit of the hosted program's loop.

const OPCODES = [:push, :load, :store, :add, :sub, :mul, :div, :rem, :less, :jump, :jumpz, :call, :ret, :print, :halt]

struct Instruction
    op::Symbol
    operand::Int
    line::Int
end

struct Trap <: Exception
    reason::String
    line::Int
end

@noinline trap(reason, at::Instruction) = throw(Trap(reason, at.line))

function assemble(source::String; constants...)
    names = Dict{String,Int}(string(name) => value for (name, value) in constants)
    rows = Tuple{Int,Vector{SubString{String}}}[]
    for (line, text) in enumerate(split(source, '\n')), statement in split(first(split(text, '#')), ';')
        words = split(statement)
        if !isempty(words) && endswith(words[1], ':')
            names[chop(popfirst!(words))] = length(rows) + 1
        end
        isempty(words) || push!(rows, (line, words))
    end
    map(rows) do (line, words)
        op = Symbol(words[1])
        op ∉ OPCODES && throw(Trap("unknown instruction $op", line))
        operand = length(words) == 1 ? 0 : get(() -> parse(Int, words[2]), names, words[2])
        Instruction(op, operand, line)
    end
end

mutable struct Machine
    stack::Vector{Int}
    returns::Vector{Int}
    memory::Vector{Int}
    executed::Int
    out::IO
end
Machine(; cells = 8, out = stdout) = Machine([], [], zeros(Int, cells), 0, out)

function arithmetic(op, a, b)
    if op === :add a + b
    elseif op === :sub a - b
    elseif op === :mul a * b
    elseif op === :div div(a, b)
    elseif op === :rem rem(a, b)
    else Int(a < b)
    end
end

function run!(m::Machine, program::Vector{Instruction})
    pc = 1
    while true
        at = program[pc]
        op = at.op
        pc += 1
        m.executed += 1
        if op == :push
            push!(m.stack, at.operand)
        elseif op == :load
            push!(m.stack, m.memory[at.operand])
        elseif op == :jump || op == :call
            op == :call && push!(m.returns, pc)
            pc = at.operand
        elseif op == :ret
            pc = pop!(m.returns)
        elseif op == :halt
            return m
        elseif isempty(m.stack)
            trap("empty stack", at)
        elseif op == :store
            m.memory[at.operand] = pop!(m.stack)
        elseif op == :jumpz
            iszero(pop!(m.stack)) && (pc = at.operand)
        elseif op == :print
            println(m.out, pop!(m.stack))
        else
            b = pop!(m.stack)
            m.stack[end] = arithmetic(op, m.stack[end], b)
        end
    end
end

const SUM_OF_GCDS = """
    # The sum of gcd(i, 360) for i below the limit.
            push 1; store 1
    loop:   load 1; push limit; less; jumpz done
            load 1; store 3; push 360; store 4; call gcd
            load 2; add; store 2
            load 1; push 1; add; store 1; jump loop
    gcd:    load 4; jumpz found
            load 3; load 4; rem; load 4; store 3; store 4; jump gcd
    found:  load 3; ret
    done:   load 2; print; halt
    """

function attempt(source)
    machine = Machine(out = devnull)
    try
        run!(machine, assemble(source))
        return "fine"
    catch e
        e isa Trap && return "trap on line $(e.line): $(e.reason)"
        return string(typeof(e))
    finally
        print(machine.executed, " executed; ")
    end
end

limit = isempty(ARGS) ? 400 : parse(Int, ARGS[1])
program = assemble(SUM_OF_GCDS; limit)
println(length(program), " instructions, such as ", program[4])
captured = IOBuffer()
machine = run!(Machine(out = captured), program)
answer = parse(Int, String(take!(captured)))
println(answer, " in ", machine.executed, " steps; right: ", answer == sum(i -> gcd(i, 360), 1:limit-1))
for source in ["push 1; print; halt", "push 1\npush 0\ndiv", "push 2; print\nprint", "load 99", "fly 3", "ret"]
    println(attempt(source))
end
