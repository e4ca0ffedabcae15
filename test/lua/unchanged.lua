-- Prints what coroutines, pcall and hooks do at their edges, which the profiler must not change.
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

local suspended = coroutine.create(function()
  local _ <close> = setmetatable({}, {__close = function() error("while closing") end})
  pcall(coroutine.yield)
end)
coroutine.resume(suspended)
show(coroutine.close(suspended))

local function overflow() return 1 + overflow() end
local function overflow_c() return select(2, pcall(overflow_c)) end
show(pcall(pcall))
show(pcall(nil))
show(pcall(error))
show(pcall(error, {}))
show(pcall(error, "level", 2))
show(pcall(overflow))
show(overflow_c())
show(select("#", pcall(table.unpack, many)))
show(pcall(debug.traceback))
show(xpcall(function() return pcall(error, "inner") end, function() return "handled" end))
show(pcall(load, function() error("reading") end))

local function work()
  local function tail(i) return math.abs(i) end
  for i = 1, 10000 do
    pcall(error, tail(i))
  end
  coroutine.wrap(function() show(debug.gethook()) end)()
end
for _, setting in ipairs{{"c"}, {"r"}, {"l"}, {"crl"}, {"", 7}, {"lr", 100000}, {"x", -1}} do
  local events, digest = 0, 0
  local function hook(event, line)
    events = events + 1
    digest = digest * 31 + #event + (line or 0) + debug.getinfo(2, "l").currentline
  end
  debug.sethook(hook, table.unpack(setting))
  work()
  local got, mask, count = debug.gethook()
  debug.sethook()
  show(events, digest, got == hook, mask, count, debug.gethook())
end
local limited = coroutine.create(function() while true do end end)
debug.sethook(limited, function() error("too long") end, "", 5000000)
show(select(2, debug.gethook(limited)))
show(coroutine.resume(limited))
for _, arguments in ipairs{{print}, {1, "c"}, {print, "c", "x"}, {limited, print}} do
  show(pcall(debug.sethook, table.unpack(arguments)))
end
-- Samples in a finalizer or in a hook must not make the program's hook run there.
local function busy() local stop = os.clock() + 0.02 while os.clock() < stop do pcall(error) end end
local depth, intrusions, calls = 0, 0, 0
local function muted(action) return function() depth = depth + 1 action() depth = depth - 1 end end
local function watch()
  calls = calls + 1
  if depth > 0 then intrusions = intrusions + 1 elseif calls % 4 == 0 then muted(busy)() end
end
for _, finalizer in ipairs{busy, function() debug.sethook() busy() debug.sethook(watch, "crl") busy() end} do
  coroutine.wrap(function()
    setmetatable({}, {__gc = muted(finalizer)})
    debug.sethook(watch, "crl")
    collectgarbage()
    debug.sethook()
  end)()
end
show(intrusions, calls)
local seen = 0
for _ = 1, 1000000 do seen = seen + select("#", debug.gethook()) end
show(seen)
