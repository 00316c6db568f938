// `npm start` runs the demo; `npm start -- ARGS` runs any command.
if (process.argv.length === 2) process.argv.push('demo');
// npm has moved to the package's folder, but paths are meant from where the command was typed.
process.chdir(process.env.INIT_CWD ?? '.');
await import('../dist/tidemill.js');
