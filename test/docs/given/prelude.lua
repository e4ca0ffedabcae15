-- What the manual's Lua examples take for granted.
function work()
    local stop = os.clock() + 0.05
    while os.clock() < stop do end
end
