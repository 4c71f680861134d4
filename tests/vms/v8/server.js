// A server whose handler blocks the event loop, with four clients. `fixed` runs the cure.
'use strict';
const { exec, execSync } = require('child_process');
const net = require('net');
function handle(socket) {
  if (process.argv[2]) return exec('sleep 0.15', () => socket.end());
  execSync('sleep 0.15');
  return socket.end();
}
const server = net.createServer(handle).listen(0, '127.0.0.1', () => {
  let left = 4;
  const ask = () => net.connect(server.address().port, '127.0.0.1').resume().on('close', () => {
    if (--left > 0) setTimeout(ask, 30);
    else server.close();
  });
  ask();
});
process.on('exit', () => console.log(performance.eventLoopUtilization().idle * 1e6));
