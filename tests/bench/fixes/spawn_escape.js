// Quote an argument that has N backslashes.
const { argument } = require('cross-spawn/lib/util/escape');
const N = Number(process.argv[2]);
console.log(argument(`${'\\'.repeat(N)}x`).length > N);
