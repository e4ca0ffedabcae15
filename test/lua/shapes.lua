-- Each way of reaching some work uses 200 ms of CPU time. The tests know this file's line numbers.
local function spin()
  local stop = os.clock() + 0.2
  while os.clock() < stop do for _ = 1, 50000 do end end
end

local Shapes = {}

function Shapes.protected()
  pcall(spin)
end

Shapes.nested = function()
  local inner = coroutine.create(function() coroutine.yield(); spin() end)
  coroutine.wrap(function()
    coroutine.resume(inner)
    coroutine.resume(inner)
  end)()
end

local function replace() spin(); return "" end

function Shapes:callback()
  string.gsub("a", "a", replace)
end

local function after() return "" end

local function slow_c()
  local stop, text = os.clock() + 0.2, string.rep("a", 1000) .. "cb"
  while os.clock() < stop do
    string.gsub(text, "a-b", after)
    after()
  end
end

local function recurse(depth)
  if depth == 0 then spin() else recurse(depth - 1) end
end

Shapes.protected()
Shapes.nested()
Shapes:callback()
slow_c()
recurse(1000)
