# Finding where elements are.
export findfirst, findlast, findnext, findprev, findall, findmax, findmin, argmax, argmin, indexin

function findfirst(test::Function, collection)
    for entry in pairs(collection)
        test(entry.second) && return entry.first
    end
    return nothing
end

function findnext(test::Function, a::Union{AbstractArray,Tuple}, start::Integer)
    for i in Int(start):length(a)
        test(a[i]) && return keys(a)[i]
    end
    return nothing
end

function findprev(test::Function, a::Union{AbstractArray,Tuple}, start::Integer)
    for i in Int(start):-1:1
        test(a[i]) && return keys(a)[i]
    end
    return nothing
end

findlast(test::Function, a::Union{AbstractArray,Tuple}) = findprev(test, a, length(a))

function findall(test::Function, collection)
    found = eltype(keys(collection))[]
    for entry in pairs(collection)
        test(entry.second) && push!(found, entry.first)
    end
    return found
end

findfirst(collection) = findfirst(identity, collection)
findlast(collection) = findlast(identity, collection)
findall(collection) = findall(identity, collection)
findnext(collection, start::Integer) = findnext(identity, collection, start)
findprev(collection, start::Integer) = findprev(identity, collection, start)

# NaN wins a search for the least as well as for the greatest.
is_unordered(x) = x isa BitFloat && isnan(x)
is_greater(a, b) = is_unordered(a) || is_unordered(b) ? isless(a, b) : isless(b, a)

# Of (value, place) pairs, the first whose value no other beats.
best_of(loses, scored, iterable) =
    fold_iterator(scored, (best, next) -> loses(best[1], next[1]) ? next : best, absent, iterable)

findmax(f, collection) = best_of(isless, entry -> (f(entry.second), entry.first), pairs(collection))
findmin(f, collection) = best_of(is_greater, entry -> (f(entry.second), entry.first), pairs(collection))
findmax(collection; dims = :) = find_along(findmax, collection, dims)
findmin(collection; dims = :) = find_along(findmin, collection, dims)
argmax(collection; dims = :) = findmax(collection; dims)[2]
argmin(collection; dims = :) = findmin(collection; dims)[2]
find_along(find, collection, ::Colon) = find(identity, collection)

function find_along(find, a::AbstractArray, dims::Union{Integer,Tuple})
    better(i, j) = find(identity, (a[i], a[j]))[2] == 1 ? i : j
    places = reduce(better, keys(a); dims)
    return (map(i -> a[i], places), places)
end

argmax(f, iterable) = best_of(isless, x -> (f(x), x), iterable)[2]
argmin(f, iterable) = best_of(is_greater, x -> (f(x), x), iterable)[2]

function indexin(wanted, a::AbstractArray)
    places = Dict{eltype(a),keytype(a)}()
    for entry in pairs(a)
        get!(places, entry.second, entry.first)
    end
    return Union{Nothing,keytype(a)}[get(places, x, nothing) for x in wanted]
end
