// Compiled code is thrown away each time a method is replaced. `fixed` runs the cure.
'use strict';
const fixed = process.argv[2] === 'fixed';
let offset = 0;
const prices = Array.from({ length: 2000 }, (_, i) => i % 97);
function price(rules) {
  let sum = 0;
  for (let i = 0; i < prices.length; i++) sum += rules.apply(prices[i]);
  return sum;
}
class Rules { apply(n) { return n + offset; } }
const rules = new Rules();
let sum = 0;
for (let round = 0; round < 40; round++) {
  if (fixed) offset = round; else Rules.prototype[`rule${round}`] = round;
  for (let k = 0; k < 800; k++) sum += Reflect.apply(price, null, [rules]);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
}
console.log(sum > 0);
