// Starts a copy of itself in every ordinary way. Each runs a function that is named after the way.
'use strict';
const { execFileSync, execSync, fork, spawn, spawnSync } = require('child_process');
const { Worker, workerData } = require('worker_threads');

const way = workerData ?? process.argv[2];
if (way) {
  eval(`function by_${way}(o) { return o.x; } for (let i = 0; i < 100; i++) by_${way}({ x: i });`);
  const junk = [];
  for (let i = 0; i < 1000000; i++) junk[i % 100] = [i, { i }];
} else {
  console.log(JSON.stringify(process.execArgv), process.argv0);
  new Worker(__filename, { workerData: 'worker' });
  new Worker(__filename, { workerData: 'options', execArgv: process.execArgv });
  fork(__filename, ['fork']);
  spawn(process.execPath, [__filename, 'spawn'], { env: {} });
  spawnSync(process.execPath, [__filename, 'spawnSync']);
  execFileSync(process.execPath, [__filename, 'execFileSync']);
  execSync(`node '${__filename}' path`);
}
