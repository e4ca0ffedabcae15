# One thread collects, while the other is stopped in the handler of the fault at its safepoint.
const IS_DONE = Threads.Atomic{Bool}(false)

@noinline function poll()
    while !IS_DONE[]
        GC.safepoint()
    end
end

poller = Threads.@spawn poll()
foreach(_ -> GC.gc(), 1:8)
IS_DONE[] = true
wait(poller)
