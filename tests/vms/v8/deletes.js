// `delete` in a hot path. `node deletes.js fixed` runs the cure.
'use strict';
const fixed = process.argv[2] === 'fixed';
function finish(order) {
  if (fixed) order.draft = undefined; else delete order.draft;
}
function total(orders) {
  let sum = 0;
  for (let i = 0; i < orders.length; i++) sum += orders[i].qty;
  return sum;
}
const orders = Array.from({ length: 1000 }, (_, id) => ({ id, draft: true, qty: id % 7 }));
orders.forEach(finish);
let sum = 0;
for (let round = 0; round < 60000; round++) sum += total(orders);
console.log(sum);
