const [command] = process.argv.slice(2);
if (command === 'hook') (await import('node:module')).createRequire(import.meta.url)('./hook/main.cjs');
else if (!['serve', 'worker', 'demo', 'eval'].includes(command)) await import('./main.js');
else {
  console.error(`forgegate: A plugin's copy has no ${command}.\nClone Forgegate, and run \`npm ci && npm link\` there.`);
  process.exitCode = 2;
}
