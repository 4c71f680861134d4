// Render a changelog that ends in N link definitions.
const markdown = require('markdown-it')();
const N = Number(process.argv[2]);
const links = Array.from({ length: N }, (_, i) => `[#${i}]: https://example.org/issues/${i}\n`);
console.log(markdown.render(`See [#1].\n\n${links.join('')}`).length);
