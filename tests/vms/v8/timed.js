// Does five kinds of work, and prints the nanoseconds that the kernel charged this thread for each.
'use strict';
const { readFileSync } = require('fs');
const used = {};
// A thread's schedstat is brought up to date when the process's CPU time is asked for.
const clock = () => process.cpuUsage() && +readFileSync('/proc/thread-self/schedstat', 'utf8').split(' ')[0];
function time(work, milliseconds = 0) { // on a shared core, frequent readings of the clock miss ticks
  const start = clock(), end = Date.now() + milliseconds;
  do work(); while (Date.now() < end);
  return used[work.name] = (used[work.name] ?? 0) + clock() - start;
}
const big = Buffer.allocUnsafe(32 << 20);
function fillBuffer() {
  big.fill(7);
}
function money() {
  for (let i = 0; i < 50; i++)
    i.toLocaleString('en-US', { style: 'currency', currency: 'USD' });
}
function search() {
  /(a|aa)+b/.test('a'.repeat(25));
}
function spin() {
  let x = 0;
  for (let i = 0; i < 3e5; i++) x = (x * 31 + i) | 0;
  return x;
}
function betweenWaits() {
  spin();
}
function betweenTimers() {
  spin();
}
for (const work of [fillBuffer, money, search]) while (time(work, 30) < 2e8);
const cell = new Int32Array(new SharedArrayBuffer(4));
while (time(betweenWaits) < 2e8) Atomics.wait(cell, 0, 0, 1.3);
(function tick() {
  if (time(betweenTimers) < 2e8) setTimeout(tick, 2);
  else console.log(JSON.stringify(used));
})();
