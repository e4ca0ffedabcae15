# Orders pass through tasks that pick and pack them, and a search then fills a lorry.
@enum Status begin
    waiting
    packed
    refused
end

const Order = @NamedTuple{id::Int, item::Symbol, count::Int}
const CATALOGUE = (bolt = (weight = 1, price = 3), gear = (weight = 4, price = 13), motor = (weight = 9, price = 31))

Base.@kwdef mutable struct Ledger
    stock::Dict{Symbol,Int}
    statuses::Dict{Int,Status} = Dict{Int,Status}()
    takings::Int = 0
end

function fill_orders!(ledger::Ledger, orders::Vector{Order})
    inbox, picked = Channel{Order}(16), Channel{Order}(16)
    @sync begin
        @async begin
            foreach(order -> put!(inbox, order), orders)
            close(inbox)
        end
        @async begin
            for order in inbox
                enough = ledger.stock[order.item] >= order.count
                ledger.statuses[order.id] = enough ? waiting : refused
                enough || continue
                ledger.stock[order.item] -= order.count
                put!(picked, order)
            end
            close(picked)
        end
        @async for (; id, item, count) in picked
            ledger.statuses[id] = packed
            ledger.takings += CATALOGUE[item].price * count
        end
    end
    return ledger
end

# Each branch gets a stock of its own.
function best_load(stock::Dict{Int,Int}, goods::Vector, room::Int, from::Int = 1)
    best = 0
    for i in from:length(goods)
        (stock[i] > 0 && goods[i].weight <= room) || continue
        left = copy(stock)
        left[i] -= 1
        best = max(best, goods[i].price + best_load(left, goods, room - goods[i].weight, i))
    end
    return best
end

function main(n::Int)
    items = keys(CATALOGUE)
    orders = Order[(id = i, item = items[mod1(i * i + i ÷ 3, 3)], count = mod1(7i, 5)) for i in 1:n]
    ledger = fill_orders!(Ledger(stock = Dict(items .=> (n, n ÷ 2, n ÷ 4))), orders)
    for status in instances(Status)
        println(status, ": ", sum(values(ledger.statuses) .== status))
    end
    println("takings ", ledger.takings, ", left ", NamedTuple{items}(getindex.(Ref(ledger.stock), items)))
    goods = [(weight = 5 + 11i % 23, price = 7i % 41) for i in 1:12]
    println("best load ", best_load(Dict(1:12 .=> 2), goods, 40), " in ", basename(@__FILE__))
end

main(isempty(ARGS) ? 100 : parse(Int, ARGS[1]))
