# Prices options on a binomial tree and by quasi-random paths.
using Printf

@enum Style european american
@enum Side call = 1 put = -1

Base.@kwdef struct Option
    side::Side
    style::Style = european
    strike::Float64 = 100
    years::Float64 = 1
end

Base.broadcastable(option::Option) = Ref(option)
payoff(option::Option, spot::Real) = max(Int(option.side) * (spot - option.strike), 0)

function on_tree(option::Option, market::@NamedTuple{spot::Float64, rate::Float64, volatility::Float64}; steps::Int)
    dt = option.years / steps
    up, discount = exp(market.volatility * √dt), exp(-market.rate * dt)
    p = (1 / discount - 1 / up) / (up - 1 / up)
    spots = market.spot .* up .^ (-steps:2:steps)
    values = payoff.(option, spots)
    @views for n in steps:-1:1
        values[1:n] .= discount .* (p .* values[2:n+1] .+ (1 - p) .* values[1:n])
        spots .*= up
        option.style == american && (values[1:n] .= max.(values[1:n], payoff.(option, spots[1:n])))
    end
    return first(values)
end

function radical_inverse(i::Int, base::Int)
    ds = digits(i; base)
    return sum(ds ./ float(base) .^ (1:length(ds)))
end

function by_paths(option::Option, (; spot, rate, volatility); paths::Int)
    z = @. sqrt(-2log(radical_inverse(1:paths, 2))) * cospi(2radical_inverse(1:paths, 3))
    finals = @. spot * exp((rate - volatility^2 / 2) * option.years + volatility * √option.years * z)
    return exp(-rate * option.years) * sum(payoff.(option, finals)) / paths
end

function main(steps::Int)
    market = (spot = 100.0, rate = 0.05, volatility = 0.2)
    for option in (Option(side = call), Option(side = put), Option(side = put, style = american, strike = 110))
        @printf("%-9s %-4s %6.1f  tree %.3f", option.style, option.side, option.strike, on_tree(option, market; steps))
        option.style === european && @printf("  paths %.2f", by_paths(option, market; paths = 10steps))
        println()
    end
    bumped = (; market..., spot = 101.0)
    @printf("delta %.3f\n", -(on_tree.(Option(side = call), (bumped, market); steps)...))
    println(Option(side = put))
end

main(isempty(ARGS) ? 50 : parse(Int, ARGS[1]))
