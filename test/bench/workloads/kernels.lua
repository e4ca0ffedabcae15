-- Runs each kernel that a line of the input names, and prints the CPU time that the process took for it.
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

for name in io.lines() do
  local start = os.clock()
  kernels[name]()
  print(os.clock() - start)
end
