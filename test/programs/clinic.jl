# A discrete-event simulation of a clinic, with an event type for each thing that can happen.
# Argument: the number of patients.
using Printf

mutable struct Generator64
    state::UInt64
end

function uniform!(g::Generator64)
    g.state += 0x9e3779b97f4a7c15
    z = g.state
    z = (z ⊻ (z >>> 30)) * 0xbf58476d1ce4e5b9
    z = (z ⊻ (z >>> 27)) * 0x94d049bb133111eb
    ((z ⊻ (z >>> 31)) >>> 11) / 2.0^53
end

exponential!(g, mean) = -mean * log(1 - uniform!(g))

mutable struct Patient
    id::Int
    urgent::Bool
    arrived::Float64
    seen::Union{Float64,Nothing}
end

abstract type Event end
struct Arrival <: Event end
struct Departure <: Event
    doctor::Int
end
struct GivesUp <: Event
    patient::Patient
end

mutable struct Clinic
    now::Float64
    agenda::Vector{Pair{Float64,Event}}
    waiting::Vector{Patient}
    treating::Vector{Union{Nothing,Patient}}
    everyone::Vector{Patient}
    expected::Int
    random::Generator64

    Clinic(expected; doctors::Int = 3, seed = 1) =
        new(0, [0.0 => Arrival()], [], fill(nothing, doctors), [], expected, Generator64(seed))
end

function plan!(clinic::Clinic, delay, event::Event)
    due = clinic.now + delay
    place = findfirst(entry -> first(entry) > due, clinic.agenda)
    insert!(clinic.agenda, place === nothing ? length(clinic.agenda) + 1 : place, due => event)
end

function call_next!(clinic::Clinic)
    doctor = findfirst(isnothing, clinic.treating)
    (doctor === nothing || isempty(clinic.waiting)) && return
    index = something(findfirst(p -> p.urgent, clinic.waiting), 1)
    patient = clinic.treating[doctor] = clinic.waiting[index]
    deleteat!(clinic.waiting, index)
    patient.seen = clinic.now
    plan!(clinic, exponential!(clinic.random, patient.urgent ? 20 : 12), Departure(doctor))
end

function happen!(clinic::Clinic, ::Arrival)
    patient = Patient(length(clinic.everyone) + 1, uniform!(clinic.random) < 0.2, clinic.now, nothing)
    push!(clinic.everyone, patient)
    push!(clinic.waiting, patient)
    patient.urgent || plan!(clinic, 45, GivesUp(patient))
    patient.id < clinic.expected && plan!(clinic, exponential!(clinic.random, 5), Arrival())
end

happen!(clinic::Clinic, event::Departure) = clinic.treating[event.doctor] = nothing
happen!(clinic::Clinic, event::GivesUp) = filter!(p -> p !== event.patient, clinic.waiting)

function simulate(args...; options...)
    clinic = Clinic(args...; options...)
    kinds = Dict{DataType,Int}()
    while !isempty(clinic.agenda)
        clinic.now, event = popfirst!(clinic.agenda)
        kinds[typeof(event)] = get(kinds, typeof(event), 0) + 1
        happen!(clinic, event)
        call_next!(clinic)
    end
    clinic, kinds
end

waits(patients) = Float64[p.seen - p.arrived for p in patients if p.seen !== nothing]
percentile(xs, p) = sort(xs)[clamp(ceil(Int, p * length(xs)), 1, end)]

function histogram(values; width = 10, bins = 5)
    counts = zeros(Int, bins)
    for value in values
        counts[min(trunc(Int, value / width) + 1, bins)] += 1
    end
    for (bin, n) in pairs(counts)
        println(lpad((bin - 1) * width, 3), "+ ", "▇"^round(Int, 30n / maximum(counts)), " ", n)
    end
end

function main(patients)
    println("doctors  left  urgent wait  other wait  90th")
    for doctors in 2:4
        clinic, _ = simulate(patients; doctors)
        urgent, other = (waits(filter(p -> p.urgent == flag, clinic.everyone)) for flag in (true, false))
        @printf("%7d %5d %12.2f %11.2f %5.1f\n", doctors, patients - length(urgent) - length(other),
                sum(urgent) / length(urgent), sum(other) / length(other), percentile([urgent; other], 0.9))
    end
    clinic, kinds = simulate(patients, seed = 42)
    histogram(waits(clinic.everyone))
    println(sort([string(kind) => n for (kind, n) in kinds]))
    hours, minutes = divrem(round(Int, clinic.now), 60)
    println("closed after $(hours)h$(string(minutes, pad = 2)); idle: $(clinic.treating)")
end

main(isempty(ARGS) ? 500 : parse(Int, ARGS[1]))
