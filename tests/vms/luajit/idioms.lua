-- Ways to defeat LuaJIT, each with the cure that its advice words.
-- Usage: luajit idioms.lua NAME slow|cured [SCALE]. It prints the CPU time in nanoseconds.
local cases = {}

local function apply(f, x) return f(x) end
local function add(x, y) return x + y end
cases.closure = {2e6,
  function(n) local t = 0; for i = 1, n do t = t + apply(function(x) return x + i end, 1) end end,
  function(n) local t = 0; for i = 1, n do t = t + add(1, i) end end}

local function spread(n, ...)
  local t = 0
  for _ = 1, n do local list = {...}; t = t + list[2] end
end
local function copied(n, ...)
  local t, list = 0, {...}
  for _ = 1, n do t = t + list[2] end
end
cases.varargs = {3e6, function(n) spread(n, 1, 2, 3) end, function(n) copied(n, 1, 2, 3) end}

local text = "key=value"
cases.pattern = {2e6,
  function(n) local t = 0; for _ = 1, n do t = t + #text:match("=(%a+)") end end,
  function(n) local t = 0; for _ = 1, n do t = t + #text:sub(text:find("=", 1, true) + 1) end end}

local pair = {1, 2}
cases.unpack = {4e6,
  function(n) local t = 0; for _ = 1, n do t = t + add(unpack(pair)) end end,
  function(n) local t = 0; for _ = 1, n do t = t + add(pair[1], pair[2]) end end}

cases.coroutine = {4e6,
  function(n)
    local t = 0
    for i in coroutine.wrap(function() for j = 1, n do coroutine.yield(j) end end) do t = t + i end
  end,
  function(n)
    local t = 0
    for i in function(_, j) return j < n and j + 1 or nil end, nil, 0 do t = t + i end
  end}

cases.system_call = {3e6,
  function(n) local t = 0; for _ = 1, n do t = t + #os.getenv("PATH") end end,
  function(n) local t, path = 0, os.getenv("PATH"); for _ = 1, n do t = t + #path end end}

local function repeated(statements)
  return ("for i = 1, n do %s end "):format(("t = t * 0.5 + list[i % 2 + 1]; "):rep(statements))
end
local function generated(body) return loadstring("local list = {1, 2}; local n, t = ..., 0; " .. body) end
cases.long_trace = {1e4, generated(repeated(2500)), generated(repeated(100):rep(25))}

local function tail(k) return k == 0 and function(x) return x + 1 end
  or loadstring("local f = ...; return function(x) return f(x) end")(tail(k - 1)) end
local function plain(k) return k == 0 and function(x) return x + 1 end
  or loadstring("local f = ...; return function(x) return (f(x)) end")(plain(k - 1)) end
local function caller(f) return function(n) local t = 0; for _ = 1, n do t = f(t) end end end
cases.tail_calls = {1e7, caller(tail(17)), caller(plain(17))}

local function sum(n) local t = 0; for i = 1, n do t = t + i % 3 end end
cases.flushes = {2e4,
  function(n) for _ = 1, n do sum(300); jit.flush() end end,
  function(n) for _ = 1, n do sum(300) end end}

if not arg[1] then
  for name in pairs(cases) do print(name) end
  return
end
local case = cases[arg[1]]
local before = os.clock()
case[arg[2] == "slow" and 2 or 3](case[1] * (tonumber(arg[3]) or 1))
print(("%d"):format((os.clock() - before) * 1e9))
