// Trim a line that has a gap of N spaces.
const lodash = require('lodash');
const N = Number(process.argv[2]);
console.log(lodash.trim(`1${' '.repeat(N)}1`).length);
