// For each of V8's causes, a small program that has it. `node advice.js CAUSE SIZE cured` runs the same
// program, changed as the advice says. It prints the milliseconds of CPU time that the work took.
'use strict';
const [cause, size, cured] = process.argv.slice(2);
const repeat = (count, work) => {
  let sum = 0;
  for (let i = 0; i < count * size; i++) sum += work(i);
  return sum;
};
const order = { id: 1, lines: Array.from({ length: 10 }, (_, id) => ({ id, name: 'bolt', qty: 2 })) };
const euros = { style: 'currency', currency: 'EUR' };

const programs = {
  'new Intl object'() {
    const kept = new Intl.NumberFormat('en-US', euros);
    return repeat(2e4, (i) => (cured ? kept : new Intl.NumberFormat('en-US', euros)).format(i).length);
  },
  'formatting by locale'() {
    const kept = new Intl.NumberFormat('en-US', euros);
    return repeat(2e4, (i) => (cured ? kept.format(i) : i.toLocaleString('en-US', euros)).length);
  },
  'new RegExp'() {
    const pattern = '^(GET|PUT|POST) /[a-z]+/(\\d+)$';
    const kept = new RegExp(pattern, 'i');
    return repeat(4e6, () => +(cured ? kept : new RegExp(pattern, 'i')).test('HEAD /'));
  },
  'code compiled at run time'() {
    const kept = new Function('a', 'i', 'return a * i');
    return repeat(3e4, (i) => (cured ? kept(2, i) : new Function('a', `return a * ${i}`)(2)));
  },
  structuredClone() {
    return repeat(5e4, () => (cured ? { ...order } : structuredClone(order)).id);
  },
  'copy through JSON'() {
    return repeat(2e5, () => (cured ? { ...order } : JSON.parse(JSON.stringify(order))).id);
  },
  'exceptions in a hot loop'() {
    const half = (n) => {
      if (n % 2 === 0) return n / 2;
      if (cured) return 0;
      throw new Error('odd');
    };
    return repeat(2e5, (i) => {
      try { return half(i); } catch { return 0; }
    });
  },
  'loading modules'() {
    const unused = cured ? {} : require('/usr/share/nodejs/typescript');
    return Object.keys(unused).length + repeat(1e7, (i) => i % 3);
  },
  'megamorphic access'() {
    const boxes = Array.from({ length: 1200 }, (_, i) => ({ [cured ? 'tag' : `tag${i % 6}`]: 1, width: i }));
    return repeat(1e5, function sumWidths() {
      let total = 0;
      for (let i = 0; i < boxes.length; i++) total += boxes[i].width;
      return total;
    });
  },
  'many kinds of string'() {
    const one = 'the quick brown fox\njumps over', two = 'žluťoučký kůň\núpěl ďábelské ódy';
    const all = [one, two, one + size, two + size, one.slice(2), two.slice(2), one.toUpperCase()];
    function count(text) {
      let lines = 0;
      for (let i = 0; i < text.length; i++) if (text.charCodeAt(i) === 10) lines++;
      return lines;
    }
    function countCured(text) {
      let lines = 0;
      for (let i = 0, length = text.length; i < length; i++)
        if (String.prototype.charCodeAt.call(text, i) === 10) lines++;
      return lines;
    }
    return repeat(1.5e6, (i) => (cured ? countCured : count)(all[i % 7]));
  },
  'dictionary by delete'() {
    const product = { id: 1, cost: 3, name: 'x', price: 2 };
    function present(item) {
      const shown = { ...item };
      if (cured) shown.cost = undefined;
      else delete shown.cost;
      return shown;
    }
    return repeat(3e6, () => present(product).id);
  },
  'recompiled again and again'() {
    class Rules { apply(n) { return n + 1; } }
    const rules = new Rules();
    function price() {
      let sum = 0;
      for (let i = 0; i < 2000; i++) sum += rules.apply(i % 97);
      return sum;
    }
    return repeat(1e5, (i) => {
      if (!cured && i % 1000 === 0) Rules.prototype[`rule${i}`] = i;
      return Reflect.apply(price, null, []);
    });
  },
  // Its cure is the flags that the advice gives.
  collector() {
    const recent = new Array(20000);
    return repeat(6e6, function remember(i) {
      return (recent[i % recent.length] = { i, parts: [i, i + 1, i + 2], name: `n${i}` }).i;
    });
  },
};

const before = process.cpuUsage();
programs[cause]();
const { user, system } = process.cpuUsage(before);
console.log((user + system) / 1000);
