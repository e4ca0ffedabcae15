const JOURNAL = ReentrantLock()

function record_entry()
    lock(JOURNAL)  # fault
    sleep(0.01)
    unlock(JOURNAL)
end

function clerk()
    for _ in 1:10
        record_entry()
    end
end

function main()
    @sync for _ in 1:6
        Threads.@spawn clerk()
    end
    println("done")
end

main()
