// Check a range of versions that is padded with N spaces.
const semver = require('semver');
const N = Number(process.argv[2]);
console.log(semver.validRange(`>=1.2.3${' '.repeat(N)}<1.3.0`));
