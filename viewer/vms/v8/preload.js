// Runs before the program, in each thread. It hides jitview's flags from the program, passes them on
// to the copies of Node that the program starts, and adds to V8's log what V8 leaves out.
'use strict';
const childProcess = require('child_process');
const { chmodSync, readlinkSync, writeSync } = require('fs');
const { setTimeout } = require('timers');
const { Script } = require('vm');
const threads = require('worker_threads');

const folder = __dirname;
const { execPath, pid } = process;
const { bigint: clock } = process.hrtime;
const cpuUsage = process.cpuUsage.bind(process);

// Our flags come first, and the last of them names the folder. A program that passed them to a
// Worker would get an error.
function hideFlags() {
  const flags = process.execArgv;
  let count = flags.length;
  while (count > 0 && !flags[count - 1].includes(folder)) count--;
  flags.splice(0, count);
  delete require.cache[__filename];
}

// The child of a recorded Node is recorded, even if it is given an environment of its own. The
// importer takes time under a function of this file to be ours, unless its name starts with "spawn".
function passFlagsOn() {
  const runner = `${folder}/run-node`;
  const { prototype } = childProcess.ChildProcess;
  const start = prototype.spawn;
  prototype.spawn = function spawn(options) {
    if (options?.file !== execPath || !Array.isArray(options.args) || !canRun(options))
      return start.call(this, options);
    const [name, ...rest] = options.args;
    const result = start.call(this, { ...options, file: runner, args: [runner, name, execPath, ...rest] });
    Object.assign(this, { spawnfile: execPath, spawnargs: options.args });
    return result;
  };
  for (const name of ['spawnSync', 'execFileSync']) {
    const original = childProcess[name];
    childProcess[name] = function spawnSync(...words) {
      const [file, args, options] = words;
      if (file !== execPath || !Array.isArray(args) || options?.shell || !canRun(options))
        return original(...words);
      return original(runner, [options?.argv0 ?? file, file, ...args], options);
    };
  }
}

// A worker that is given flags of its own does not inherit ours.
function followWorkers() {
  threads.Worker = new Proxy(threads.Worker, {
    construct: function spawnWorker(Worker, [script, options], target) {
      const execArgv = Array.isArray(options?.execArgv) && [`--require=${__filename}`, ...options.execArgv];
      return Reflect.construct(Worker, [script, execArgv ? { ...options, execArgv } : options], target);
    },
  });
}

// Another user could not read the script.
const user = process.geteuid();
const canRun = (options) => (options?.uid ?? process.geteuid()) === user;

// A server that gives up root must still be able to start new logs. Otherwise V8 writes a worker's to
// the program's output, and Node waits for ever at exit for its trace events.
function prepareForAnotherUser() {
  for (const name of ['setuid', 'seteuid']) {
    const original = process[name];
    process[name] = (id) => {
      if (process.geteuid() === 0) chmodSync(`${folder}/logs`, 0o1733);
      return original.call(process, id);
    };
  }
}

// V8 logs the text of each script that it compiles, with the time.
function tell(subject, ...facts) {
  return new Script(`/*${facts.join(' ').replace(/\*\//g, '* /')}*/`, { filename: `jitstat:${subject}` });
}

// This ties the log's clock to that of the collector's events. The first compilation is slow, so it
// is done several times, and the importer takes the closest.
function tellStart() {
  const thread = readlinkSync('/proc/thread-self').split('/').pop();
  const unixOffset = BigInt(Date.now()) * 1000n - clock() / 1000n;
  for (let i = 0; i < 3; i++) tell('start', pid, thread, unixOffset, clock() / 1000n);
  tell('command', process.argv0, ...process.execArgv, ...process.argv.slice(1));
  if (thread !== String(pid)) tell('worker', threads.threadId);
  return thread === String(pid);
}

// Shapes that Node was built with are not in the log. Using them with telling property names says
// which of them are empty objects, and which are arrays, strings and so on.
function tellShapes() {
  let text = '({}).jitstat$0 = 0;';
  for (let size = 1, keys = ''; size <= 24; size++) text += `({${keys += `jitstat$${size - 1}: 0,`}});`;
  const examples = {
    'Array of integers': '[1]', 'Array of numbers': '[1.5]', 'Array': '[""]',
    'holey Array of integers': '[,1]', 'holey Array of numbers': '[,1.5]', 'holey Array': '[,""]',
    'String': '"a"', 'built String': '"a" + Date.name', 'joined String': '"abcdefghijklm" + Date.name',
    'two-byte String': '"\\u0100"', 'Number': '1.5', 'Function': '() => {}',
    'Map': 'new Map', 'Set': 'new Set', 'Promise': 'Promise.resolve()', 'RegExp': '/a/',
  };
  const loads = Object.entries(examples).map(([name, value]) => `(${value})["jitstat:${name}"];`);
  text += `const f = () => {${loads.join('')}}; for (let i = 0; i < 20; i++) f();`;
  new Script(`{${text}}`, { filename: 'jitstat:shapes' }).runInThisContext();
}

// Returns the descriptor of this thread's log, if the companion runs.
function startCompanion() {
  const addon = { exports: {} };
  try {
    process.dlopen(addon, `${folder}/companion.node`);
    if (typeof addon.exports !== 'number') throw new Error("it did not find V8's log");
    return addon.exports;
  } catch (error) {
    require('v8').setFlagsFromString('--log-source-code --log-source-position --log-maps');
    tell('notice', `A thread has no samples, since the sampler could not start: ${error.message}.`);
    return undefined;
  }
}

// V8 keeps every sample until its profiler stops, so that is started afresh from time to time. Stopping
// it collects the whole heap, so with a large heap it is done less often: in a fiftieth of the time.
// companion/records.h describes the records.
function sampleAllocations(log) {
  const session = new (require('inspector').Session)();
  const start = () => session.post('HeapProfiler.startSampling', {
    samplingInterval: 256 * 1024,
    includeObjectsCollectedByMajorGC: true,
    includeObjectsCollectedByMinorGC: true,
  });
  const number = (value) => `0x${Math.max(value, 0).toString(16)}`;
  const escaped = (text) =>
    text.slice(0, 1024).replace(/[\0-\x1f,\\]/g, (c) => `\\x${c.charCodeAt(0).toString(16).padStart(2, '0')}`);
  const records = ({ callFrame: frame, selfSize, children }, depth) =>
    frame.url.includes(__filename) && !frame.functionName.startsWith('spawn') ? '' :
      `\x1eheap,${[depth, selfSize, frame.scriptId, frame.lineNumber, frame.columnNumber].map(number)},` +
      `${escaped(frame.url)},${escaped(frame.functionName)}\n` +
      children.map((child) => records(child, depth + 1)).join('');
  const report = () => session.post('HeapProfiler.stopSampling', (error, result) => {
    if (!error) writeSync(log, result.profile.head.children.map((node) => records(node, 0)).join(''));
  });
  session.connect();
  start();
  const restartAfter = (milliseconds) => setTimeout(() => {
    const before = clock();
    report();
    start();
    restartAfter(Math.max(1000, 50 * Number(clock() - before) / 1e6));
  }, milliseconds).unref();
  restartAfter(1000);
  process.on('exit', () => { report(); session.disconnect(); });
}

const log = process.execArgv.includes('--prof') ? undefined : startCompanion();
hideFlags();
passFlagsOn();
followWorkers();
const isMainThread = tellStart();
if (isMainThread && user === 0) prepareForAnotherUser();
tellShapes();
if (process.env.JITSTAT_ALLOCATIONS === '1') {
  if (log !== undefined && process.features.inspector) sampleAllocations(log);
  else tell('notice', 'Allocations were not sampled, since this Node has no inspector or no addons.');
}
process.on('exit', () => {
  const { user: own, system } = cpuUsage();
  tell('end', isMainThread ? own + system : 0);
});
