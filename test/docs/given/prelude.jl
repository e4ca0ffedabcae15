# What the manual's Julia examples take for granted: a function, some samples of it, and an earlier run.
using Profile

function work()
    stop = time() + 0.03
    while time() < stop
    end
end

@profile work()
Profile.save("old.pb.gz")
