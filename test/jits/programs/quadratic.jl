function distinct(names::Vector{String})::Vector{String}
    seen = String[]
    for name in names
        if !(name in seen)  # fault
            push!(seen, name)
        end
    end
    return seen
end

println(length(distinct([string("customer-", i % 15_000) for i in 1:30_000])))
