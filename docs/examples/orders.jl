# A day's orders and three reports on them. One report is far slower than it need be:
#     build/bin/lapse profile docs/examples/orders.jl

struct Order
    customer::Int
    cents::Int
end

make_orders(count::Int)::Vector{Order} = [Order(i * 7919 % 40_009, 100 + i * i % 9973) for i in 1:count]

revenue(orders::Vector{Order})::Int = sum(order.cents for order in orders)

median_order(orders::Vector{Order})::Int = sort(orders, by = order -> order.cents)[end÷2].cents

function distinct_customers(orders::Vector{Order})::Int
    seen = Int[]
    for order in orders
        order.customer in seen || push!(seen, order.customer)
    end
    return length(seen)
end

function main()
    orders = make_orders(100_000)
    println("revenue ", revenue(orders), ", median ", median_order(orders))
    println("customers ", distinct_customers(orders))
end

main()
