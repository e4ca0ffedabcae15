-- Runs the kernel that the argument names and prints its CPU time, or for `splits` the time of each.
local kernels = {}

function kernels.calls()
  local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end
  fibonacci(26)
end

function kernels.tables()
  local rows = {}
  for i = 1, 20000 do rows[i] = {key = i * 7919 % 10007, text = "row " .. i} end
  table.sort(rows, function(a, b) return a.key < b.key end)
end

function kernels.patterns()
  string.find(string.rep("a", 2000), ".-b")
end

function kernels.coroutines()
  local sum = 0
  for value in coroutine.wrap(function() for i = 1, 100000 do coroutine.yield(i) end end) do sum = sum + value end
end

local ROUNDS = 30
local names = arg[1] == "splits" and {"calls", "tables", "patterns", "coroutines"} or {arg[1]}
local seconds = {}
for _ = 1, ROUNDS do
  for _, name in ipairs(names) do
    local start = os.clock()
    kernels[name]()
    seconds[name] = (seconds[name] or 0) + os.clock() - start
  end
end
for _, name in ipairs(names) do print(name .. " seconds " .. seconds[name]) end
