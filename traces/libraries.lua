-- About a second of two real libraries at work: Debian's lua-dkjson and lua-markdown.
-- Usage: luajit libraries.lua [SCALE]
package.path = package.path .. ";/usr/share/lua/5.1/?.lua"
local json, markdown = require "dkjson", require "markdown"

local function make_packages(count)
  local packages = {}
  for i = 1, count do
    packages[i] = {name = "package-" .. i, size = i / 3, tags = {"a", "b\n"}, free = i % 2 == 0}
  end
  return packages
end

local function describe(packages)
  local lines = {"# Packages", ""}
  for _, package in ipairs(packages) do
    lines[#lines + 1] = ("* **%s** takes `%.1f` MB"):format(package.name, package.size)
  end
  return table.concat(lines, "\n")
end

local size = 0
for _ = 1, math.ceil(100 * (tonumber(arg[1]) or 1)) do
  local packages = json.decode(json.encode(make_packages(400)))
  size = size + #markdown(describe({unpack(packages, 1, 20)}))
end
print(size)
