// Preloaded into a child process. Sends each HOST:PORT of $REROUTE to a port on loopback, and refuses every other, so
// that a test can stand in for a public host without a request leaving the machine.
const { Socket } = require('node:net');

const routes = JSON.parse(process.env.REROUTE);
const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  const [options, callback] = Array.isArray(args[0]) ? args[0] : args;
  const port = routes[`${options.host}:${options.port}`];
  if (port !== undefined) return connect.call(this, { ...options, host: '127.0.0.1', port }, callback);
  process.nextTick(() => this.destroy(Object.assign(new Error('connect ECONNREFUSED'), { code: 'ECONNREFUSED' })));
  this.connecting = true;
  return this;
};
