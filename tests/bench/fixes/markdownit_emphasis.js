// Render a paragraph with N nested emphases.
const markdown = require('markdown-it')();
const N = Number(process.argv[2]);
console.log(markdown.render(`${'*'.repeat(N)}a${'*'.repeat(N)}`).length);
