// A steady load: TypeScript's compiler translates one of its own declaration files, so many times.
'use strict';
const ts = require('/usr/share/nodejs/typescript');
const text = require('fs').readFileSync('/usr/share/nodejs/typescript/lib/protocol.d.ts', 'utf8');
for (let round = 0; round < +process.argv[2]; round++) {
  const file = ts.createSourceFile('protocol.ts', text, ts.ScriptTarget.ES2020, true);
  ts.createPrinter().printFile(file);
}
