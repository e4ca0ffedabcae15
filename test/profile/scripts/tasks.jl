# lapse only
include("helpers.jl")

function idle(name, ready, done)
    Profile.name_task(name)
    put!(ready, 1)
    take!(done)
end

ready, done = Channel{Int}(2), Channel{Int}(2)
pool = [Threads.@spawn idle("pool-$i", ready, done) for i in 1:2]
take!(ready), take!(ready)
Profile.name_thread("boss")
@profile_walltime sleep(0.2)

text = printed(Profile.print, groupby = :task)
println(occursin("(pool-1)", text), " ", occursin("[channel wait]", text), " ", occursin("[sleep]", text)) # expect: true true true
println(occursin("Thread 1 (boss)", printed(Profile.print, groupby = [:thread, :task]))) # expect: true
println(occursin("idle", printed(Profile.print, threads = "!pool*"))) # expect: false
text = printed(Profile.print, tasks = pool[2], groupby = :task)
println(occursin("pool-1", text), " ", occursin("pool-2", text)) # expect: false true
println(occursin("idle", printed(Profile.print, threads = 1:1))) # expect: false

Profile.clear()
Profile.init(threads = "pool-2")
@profile_walltime sleep(0.2)
text = printed(Profile.print, groupby = :task)
println(occursin("pool-1", text), " ", occursin("pool-2", text), " ", occursin("[sleep]", text)) # expect: false true false
put!(done, 1), put!(done, 1)

# A wait for an answer starts on the CPU.
function converse(rounds)
    questions, answers = Channel{Int}(0), Channel{Int}(0)
    Threads.@spawn foreach(question -> put!(answers, question), questions)
    foreach(i -> (put!(questions, i); take!(answers)), 1:rounds)
    close(questions)
end

Profile.clear()
Profile.init(threads = "*", delay = 0.0001)
has_spun() = occursin("[spinning]", printed(Profile.print))
println(any(_ -> (@profile(converse(1000)); has_spun()), 1:500)) # expect: true
