-- Prints what resuming does at its edges, which the profiler must not change.
local function show(...)
  local values = table.pack(...)
  for i = 1, values.n do values[i] = type(values[i]) == "table" and "table" or tostring(values[i]) end
  print(table.concat(values, " | "))
end

local echo = coroutine.create(function(...) show(coroutine.yield(...)); return nil, 2, nil end)
for _ = 1, 3 do show(coroutine.resume(echo, nil, "x", nil)) end
show(coroutine.resume(coroutine.running()))
show(pcall(coroutine.resume))
show(pcall(coroutine.resume, 1))
show(pcall(coroutine.wrap, 1))

local failing = coroutine.create(function() error({}) end)
show(coroutine.resume(failing))
show(debug.traceback(failing), coroutine.status(failing))

local closing = coroutine.wrap(function()
  local _ <close> = setmetatable({}, {__close = function(_, cause) error("closed after " .. cause) end})
  error("first")
end)
for _ = 1, 2 do show(pcall(function() closing() end)) end

local itself
itself = coroutine.wrap(function() itself() end)
show(pcall(itself))

local many = {}
for i = 1, 10000 do many[i] = i end
show(select("#", coroutine.wrap(function(...) return ... end)(table.unpack(many))))

local function nest(depth) return coroutine.wrap(nest)(depth + 1) end
show(select(2, pcall(nest, 1)):match("C stack overflow"))

local sum = 0
for round = 1, 300 do
  for value in coroutine.wrap(function() for i = 1, 1000 do pcall(coroutine.yield, i) end end) do
    sum = sum + value * round
  end
  collectgarbage()
end
show(sum)
