# A call that only one method can answer has that method's result, until there is another.
mutable struct Holder
    value
end

twice(x::Float64) = 2x
use(holder) = twice(holder.value) + 1

function total(holder)
    sum = 0
    for _ in 1:200_000
        sum += use(holder)
    end
    return sum
end

println(total(Holder(1.5))) # expect: 800000.0
println(try total(Holder(1)) catch problem; problem isa MethodError end) # expect: true
twice(x::Int) = 3x
println(total(Holder(1))) # expect: 800000
