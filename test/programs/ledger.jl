# Writes a CSV file of sales, reads it back and prints tables. Argument: the number of rows.
using Printf

struct Sale
    month::Int
    region::Symbol
    product::String
    units::Int
    price::Float64
end

revenue(sale::Sale) = sale.units * sale.price

const REGIONS = (:north, :east, :south, :west)
const PRICES = ["anvil" => 129.5, "bolt" => 0.35, "crème" => 4.2, "dynamo" => 61.0, "easel" => 18.75]

function write_sales(path, rows)
    open(path, "w") do file
        println(file, "date,region,product,units,price")
        for i in 1:rows
            product, price = PRICES[i*i%7%5+1]
            if i % 250 == 0
                println(file, "2024-01-01,north,$product,many,$price")
            else
                @printf(file, "2024-%02d-%02d, %s ,%s,%d,%.2f\n", i * 5 % 12 + 1, i % 28 + 1,
                        uppercase(string(REGIONS[i÷3%4+1])), product, i * 13 % 40 + 1, price * (1 + i % 9 / 100))
            end
        end
    end
end

function parse_sale(line)
    date, region, product, units, price = map(strip, split(line, ','))
    _, month, _ = split(date, "-")
    Sale(parse(Int, month), Symbol(lowercase(region)), product, parse(Int, units), parse(Float64, price))
end

function read_sales(path)
    sales, rejected = Sale[], Int[]
    for (number, line) in enumerate(eachline(path))
        startswith(line, "date") && continue
        try
            push!(sales, parse_sale(line))
        catch e
            e isa ArgumentError ? push!(rejected, number) : rethrow(e)
        end
    end
    return sales, rejected
end

function group_by(key, items::Vector{T}) where T
    groups = Dict{Any,Vector{T}}()
    for item in items
        push!(get!(() -> T[], groups, key(item)), item)
    end
    sort!(collect(groups); by = first)
end

mean(xs) = sum(xs) / length(xs)
deviation(xs) = (m = mean(xs); sqrt(sum(abs2(x - m) for x in xs) / (length(xs) - 1)))

function median(xs)
    sorted, (half, odd) = sort(xs), divrem(length(xs), 2)
    odd == 1 ? sorted[half+1] : (sorted[half] + sorted[half+1]) / 2
end

function with_commas(n::Integer)
    n < 1000 ? string(n) : string(with_commas(n ÷ 1000), ",", lpad(n % 1000, 3, '0'))
end

function table(title, groups; total, width = 10, rule = '-')
    @printf("%-10s %6s %14s %9s %9s %9s %7s\n", title, "sales", "revenue", "mean", "median", "spread", "share")
    println(repeat(rule, width + 60))
    for (name, sales) in groups
        amounts = map(revenue, sales)
        @printf "%-10s %6d %14s %9.2f %9.2f %9.3g %6.1f%%\n" name length(sales) with_commas(round(Int, sum(amounts))) mean(amounts) median(amounts) deviation(amounts) 100sum(amounts) / total
    end
    println()
end

function main(rows)
    path = tempname()
    write_sales(path, rows)
    sales, rejected = try
        println(readlines(path)[2])
        read_sales(path)
    finally
        rm(path)
    end
    println("$(length(sales)) sales; rejected lines $(first(rejected, 3))\n")

    total = sum(revenue, sales)
    table("region", group_by(s -> s.region, sales); total)
    style = (:rule => '=', :width => 10)
    table("product", group_by(s -> s.product, sales); total, style...)

    monthly = [sum(revenue, group) for (_, group) in group_by(s -> s.month, sales)]
    for (month, change) in zip(2:5, diff(monthly))
        println(@sprintf("month %2d %+12.2f ", month, change), change ≥ 0 ? "up" : "down")
    end
    println("half of the revenue is in by month ", findfirst(>=(total / 2), cumsum(monthly)))
    println(sort(sales, by = revenue, rev = true)[1])
    println(unique(s.product for s in sales), " ", @sprintf("%08.3f|%x|%5s|%c", 3.14159, rows, "ok", 'z'))
end

main(isempty(ARGS) ? 600 : parse(Int, ARGS[1]))
