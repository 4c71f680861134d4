// Drop the duplicates from N names.
const ramda = require('ramda');
const N = Number(process.argv[2]);
console.log(ramda.uniq(Array.from({ length: N }, (_, i) => `user${i % (N / 2)}`)).length);
