-- jitview runs this through LUA_INIT, which reaches every Lua that the command starts, of any kind.
local library = ...
local open, problem
if jit and jit.version_num >= 20100 then
  open, problem = package.loadlib(library, "luaopen_jitstat")
else
  problem = "built for LuaJIT 2.1, and this is " .. (jit and jit.version or _VERSION)
end

if open then
  package.loaded.jitstat = open("jitstat")
else
  io.stderr:write("jitstat: ", problem, "; nothing is recorded\n")
  -- A program that calls the module must still run.
  package.loaded.jitstat = {
    mark = function() end,
    phase = function(_, work, ...) return work(...) end,
    start = function() return nil, problem end,
    stop = function() end,
  }
end
