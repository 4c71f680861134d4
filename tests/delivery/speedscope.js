// node speedscope.js PACKAGE FILE: prints each frame's total weight, as speedscope imports the file.
// The package is bundled for a browser, so its modules are loaded without its entry points.
const fs = require("fs");
const path = require("path");
const vm = require("vm");

const [folder, file] = process.argv.slice(2);
const release = path.join(folder, "dist/release");
const print = console.log;
console.log = () => {};
globalThis.self = globalThis.window = globalThis;
for (const bundle of ["speedscope.", "import."]) {
  const name = fs.readdirSync(release).find((name) => name.startsWith(bundle));
  const code = fs.readFileSync(path.join(release, name), "utf8");
  vm.runInThisContext(code.replace(/\},\{\},\[[^\]]*\], null\)/, "},{},[],null)"));
}
const [importer] = Object.entries(parcelRequire.modules).find(([, [source]]) =>
  String(source).includes("exports.importProfileGroupFromText="));

parcelRequire(importer).importProfileGroupFromText(file, fs.readFileSync(file, "utf8")).then((group) => {
  const weights = {};
  for (const profile of group.profiles)
    profile.forEachFrame(({ name, totalWeight }) => (weights[name] = (weights[name] || 0) + totalWeight));
  print(JSON.stringify(weights));
});
