-- Spends CPU time in two functions, one of them through the other.
local function inner(seconds)
  local stop, total = os.clock() + seconds, 0
  while os.clock() < stop do
    for i = 1, 100000 do
      total = total + i % 7
    end
  end
end

local function outer()
  inner(0.1)
end

outer()
inner(0.05)
