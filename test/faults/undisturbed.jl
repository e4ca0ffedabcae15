# No blocking call fails with EINTR, and a forked child is not sampled.
# lapse only
include("samples.jl")

function interruptions(rounds)
    events = ccall(:epoll_create1, Cint, (Cint,), 0)
    failures = 0
    for turn in 1:rounds
        churn(2000)
        failures += ccall(:usleep, Cint, (Cuint,), 100) != 0
        failures += ccall(:select, Cint, (Cint, Int, Int, Int, Ptr{Int}), 0, 0, 0, 0, [0, 100]) != 0
        if turn % 10 == 0
            failures += ccall(:poll, Cint, (Int, Int, Cint), 0, 0, 1) != 0
            failures += ccall(:epoll_wait, Cint, (Cint, Ptr{Int}, Cint, Cint), events, [0, 0], 1, 1) != 0
        end
    end
    return failures
end

Profile.init(delay = 1e-4)
println(@profile interruptions(400)) # expect: 0
println(@profile_walltime interruptions(400)) # expect: 0

function child_status()
    child = ccall(:fork, Cint, ())
    child == 0 && ccall(:_exit, Nothing, (Cint,), Profile.is_running() ? 1 : 0)
    status = Ref{Cint}(-1)
    ccall(:waitpid, Cint, (Cint, Ref{Cint}, Cint), child, status, 0)
    return status[]
end

println(@profile child_status()) # expect: 0
