-- Samples for some time at a depth, among some distinct functions, and prints what each operation then takes.
local lapse = require "lapse"
local seconds, depth, count, path = tonumber(arg[1]), tonumber(arg[2]), tonumber(arg[3]), arg[4]

local source <close> = assert(io.open(path .. ".lua", "w"))
source:write("local leaves = {}\n")
for i = 1, count do source:write(("leaves[%d] = function()\n  for _ = 1, 20000 do end\nend\n"):format(i)) end
source:write("return leaves\n"):flush()
local leaves = dofile(path .. ".lua")

local function descend(level)
  if level < depth then
    descend(level + 1)
  else
    local stop = os.clock() + seconds
    while os.clock() < stop do leaves[math.random(count)]() end
  end
end

local figures = {}
local function time(name, operation, ...)
  local start = os.clock()
  operation(...)
  figures[#figures + 1] = name .. " " .. 1e3 * (os.clock() - start)
end

math.randomseed(1)
time("start", lapse.start)
descend(1)
time("stop", lapse.stop)
time("print", lapse.print)
time("save", lapse.save, path .. ".pb.gz")
print("\nmilliseconds " .. table.concat(figures, " "))
