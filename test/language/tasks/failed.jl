try
    wait(Threads.@spawn error("lost"))
catch e
    println(e.task.exception)
    # expect: ErrorException("lost")
end
