// `npm start` runs the demo; `npm start -- ARGS` runs any command.
if (process.argv.length === 2) process.argv.push('demo');
await import('../dist/tidemill.js');
