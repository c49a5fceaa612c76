import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '../../../test/support/temp.js';
import { hostRunner } from '../../sandbox/host.js';
import { workspaceTools } from './workspace.js';

interface Workspace {
  dir: string;
  call(tool: string, input: object): Promise<string>;
  text(path: string): string;
  link(path: string, target: string): void;
}

function workspace(files: Record<string, string> = {}): Workspace {
  const dir = tempDir(files);
  const refuseWrite = (path: string): string | undefined =>
    path.startsWith('test/') ? `Not yours: ${path}` : undefined;
  const runner = hostRunner({ PATH: process.env.PATH });
  const tools = workspaceTools({ dir, writable: dir, readable: [], runner, refuseWrite });
  return {
    dir,
    call: (tool, input) => tools.find(({ name }) => name === tool)?.run(input) ?? Promise.reject(new Error(tool)),
    text: (path) => readFileSync(join(dir, path), 'utf8'),
    link: (path, target) => symlinkSync(target, join(dir, path)),
  };
}

const numbers = (count: number): string => Array.from({ length: count }, (_, n) => `line ${n + 1}\n`).join('');
const ANY_INPUT = { content: 'changed', old_text: 'planted', new_text: 'changed', pattern: 'planted' };

describe('read_file', () => {
  test('numbers the lines, and says where to go on', async () => {
    const { call } = workspace({ 'a.txt': numbers(1500) });
    expect(await call('read_file', { path: 'a.txt', offset: 2, limit: 2 })).toBe(
      '2\tline 2\n3\tline 3\n[Lines 2-3 of 1500. Go on with offset 4.]',
    );
    expect(await call('read_file', { path: 'a.txt', limit: 9999 })).toMatch(/Go on with offset 1001\.\]$/);
  });

  test('bounds long lines, and many of them', async () => {
    const result = await workspace({ 'a.js': `${'x'.repeat(5000)}\n`.repeat(100) }).call('read_file', { path: 'a.js' });
    expect(result).toMatch(/\[3000 more characters\]\n\[Lines 1-\d+ of 100/);
    expect(result.length).toBeLessThan(41_000);
  });

  test.each([
    [{ path: 'missing' }, /does not exist/],
    [{ path: 'src' }, /is a folder/],
    [{ path: 'image' }, /binary/],
    [{ path: 'huge' }, /too large/],
    [{ path: 'src/a.js', offset: 5 }, /ends at line 1/],
  ])('explains %j', async (input, message) => {
    const { call } = workspace({ 'src/a.js': 'a', image: 'a\0b', huge: 'x'.repeat(3_000_000) });
    await expect(call('read_file', input)).rejects.toThrow(message);
  });
});

describe('list_files and search', () => {
  const files = {
    'a.js': 'one\nneedle',
    'src/b.js': 'needle',
    'node_modules/c.js': 'needle',
    '.git/d': 'needle',
    e: 'needle\0',
  };

  test('skip node_modules, .git and binary files', async () => {
    const { call } = workspace(files);
    expect(await call('list_files', {})).toBe('a.js\nsrc/b.js\n[Binary files left out: 1.]');
    expect(await call('search', { pattern: 'ne+dle' })).toMatch(/^a.js:2: needle\nsrc\/b.js:1: needle\n\[.*: 1\.\]$/);
    expect(await call('search', { pattern: 'needle', path: 'src/b.js' })).toBe('src/b.js:1: needle');
  });

  test('say what they cut', async () => {
    const { call } = workspace(Object.fromEntries(Array.from({ length: 401 }, (_, n) => [`f${n}`, 'needle'])));
    expect(await call('list_files', { path: '' })).toContain('[Cut after 400 files');
    expect(await call('search', { pattern: 'needle' })).toContain('[Cut after 100 matches');
  });

  test.each([
    ['(a+)+$', /takes too long/],
    ['(', /Invalid regular expression/],
  ])('the pattern %s is an error', async (pattern, message) => {
    await expect(workspace({ a: `${'a'.repeat(60)}!` }).call('search', { pattern })).rejects.toThrow(message);
  });
});

describe('changing files', () => {
  test('writes, edits and deletes', async () => {
    const { call, text, dir } = workspace();
    await call('write_file', { path: 'new/deep/a.js', content: 'one\ntwo\n' });
    expect(await call('edit_file', { path: 'new/deep/a.js', old_text: 'two', new_text: "$& $1 $'" })).toContain(
      'line 2',
    );
    expect(text('new/deep/a.js')).toBe("one\n$& $1 $'\n");
    await call('delete_file', { path: join(dir, 'new/deep/a.js') });
    expect(existsSync(join(dir, 'new/deep/a.js'))).toBe(false);
  });

  test('an edit keeps CRLF and a byte order mark', async () => {
    const { call, text } = workspace({ a: '\ufeffone\r\ntwo\r\n' });
    await call('edit_file', { path: 'a', old_text: 'one\ntwo', new_text: 'one\n2' });
    expect(text('a')).toBe('\ufeffone\r\n2\r\n');
  });

  test('an edit refuses a file that it would corrupt', async () => {
    const { call, dir } = workspace();
    writeFileSync(join(dir, 'a'), Buffer.from('planted café', 'latin1'));
    await expect(call('edit_file', { ...ANY_INPUT, path: 'a' })).rejects.toThrow('not UTF-8');
  });

  test.each([
    ['same', /more than once \(lines 1, 3\)/],
    ['\tother', /begins at line 2, and differs only in whitespace/],
    ['absent', /Read the file again/],
  ])('an edit of %j fails and says why', async (old_text, message) => {
    const { call, text } = workspace({ a: 'same\n  other\nsame\n' });
    await expect(call('edit_file', { path: 'a', old_text, new_text: '' })).rejects.toThrow(message);
    expect(text('a')).toBe('same\n  other\nsame\n');
  });

  test.each([
    ['write_file', 'src/../test/a.js', 'test/a.js'],
    ['write_file', 'alias.js', 'test/a.js'],
    ['write_file', 'dangling.js', 'test/new.js'],
    ['edit_file', 'folder/a.js', 'test/a.js'],
    ['delete_file', 'folder/a.js', 'test/a.js'],
  ])('%s of %s is judged as %s', async (tool, path, resolved) => {
    const { call, link, text, dir } = workspace({ 'test/a.js': 'planted' });
    link('alias.js', 'test/a.js');
    link('dangling.js', 'test/new.js');
    link('folder', 'test');
    await expect(call(tool, { ...ANY_INPUT, path })).rejects.toThrow(`Not yours: ${resolved}`);
    expect([readdirSync(join(dir, 'test')), text('test/a.js')]).toEqual([['a.js'], 'planted']);
  });
});

describe('staying inside the folder', () => {
  function planted(): Workspace & { outside: string } {
    const outside = tempDir({ key: 'planted' });
    const made = workspace({ '.git/config': 'planted', 'sub/.GIT/config': 'planted', 'own/file': 'planted' });
    made.link('out', outside);
    made.link('key', join(outside, 'key'));
    made.link('dangling', join(outside, 'new'));
    made.link('repo', '.git');
    made.link('loop', 'loop');
    made.link('inside', 'own');
    execFileSync('mkfifo', [join(made.dir, 'fifo')]);
    return { ...made, outside };
  }

  test.each(['read_file', 'list_files', 'search', 'write_file', 'edit_file', 'delete_file'])('%s', async (tool) => {
    const { call, outside, text } = planted();
    const attempt = (path: string): Promise<string> => call(tool, { ...ANY_INPUT, path });
    for (const path of [join(outside, 'key'), `../${outside.split('/').at(-1)}/key`, 'out/key', 'out/new/deep']) {
      await expect(attempt(path)).rejects.toThrow('outside the repository');
    }
    for (const path of ['.git/config', 'repo/config', 'sub/.GIT/config', 'own/.git']) {
      await expect(attempt(path)).rejects.toThrow('.git, which is closed');
    }
    expect([readdirSync(outside), text('out/key'), text('.git/config')]).toEqual([['key'], 'planted', 'planted']);
    await expect(attempt('inside/file')).resolves.toMatch(/planted|file/);
  });

  test.each([
    ['read_file', 'key', /outside/],
    ['write_file', 'dangling', /outside/],
    ['write_file', 'loop', /loop/],
    ['read_file', 'fifo', /not a regular file/],
    ['write_file', 'fifo', /not a regular file/],
  ])('%s refuses %s', async (tool, path, message) => {
    const { call, outside } = planted();
    await expect(call(tool, { ...ANY_INPUT, path })).rejects.toThrow(message);
    expect(readdirSync(outside)).toEqual(['key']);
  });

  test('a search follows no link and opens no FIFO', async () => {
    expect(await planted().call('search', ANY_INPUT)).toMatch(/^own\/file:1: planted\n\[Links/);
  });

  test('a name that is not UTF-8 is not taken for the link that it decodes to', async () => {
    const { call, dir, link, outside } = planted();
    const undecodable = Buffer.concat([Buffer.from(`${dir}/`), Buffer.from([0xff])]);
    // Some file systems take only UTF-8 names, and there the confusion cannot arise.
    if (process.platform === 'linux') {
      mkdirSync(undecodable);
      symlinkSync(undecodable, join(dir, 'odd'));
    }
    link('\ufffd', outside);
    writeFileSync(join(outside, 'private-name'), 'planted');
    expect(await call('list_files', {})).not.toContain('private-name');
    for (const tool of ['read_file', 'edit_file', 'delete_file', 'search', 'list_files']) {
      await expect(call(tool, { ...ANY_INPUT, path: 'odd/key' })).rejects.toThrow();
    }
    await call('write_file', { path: 'odd/new', content: '' }).catch(() => undefined);
    expect(readdirSync(outside)).toEqual(['key', 'private-name']);
  });

  test('a checkout that becomes a link while the tools are in use leads nowhere', async () => {
    const outside = tempDir({ key: 'planted' });
    const dir = join(tempDir({ 'repo/key': 'own' }), 'repo');
    const tools = workspaceTools({
      dir,
      writable: dir,
      readable: [],
      runner: hostRunner({}),
      refuseWrite: () => undefined,
    });
    rmSync(dir, { recursive: true });
    symlinkSync(outside, dir);
    for (const tool of tools.filter(({ name }) => name !== 'run_command')) {
      await expect(tool.run({ ...ANY_INPUT, path: 'key' })).rejects.toThrow('outside the repository');
    }
    expect(readFileSync(join(outside, 'key'), 'utf8')).toBe('planted');
  });

  test('deleting a link leaves its target', async () => {
    const { call, dir, outside } = planted();
    await call('delete_file', { path: 'key' });
    expect([existsSync(join(dir, 'key')), existsSync(join(outside, 'key'))]).toEqual([false, true]);
  });

  test('a checkout that was swapped for a link gets no tools', () => {
    const { dir } = planted();
    const options = {
      dir: join(dir, 'out'),
      writable: dir,
      readable: [],
      runner: hostRunner({}),
      refuseWrite: () => undefined,
    };
    expect(() => workspaceTools(options)).toThrow('is not a folder inside');
  });
});

test("run_command finds the project's programs, and bounds their output", async () => {
  const { call, dir } = workspace({ 'node_modules/.bin/noisy': '#!/bin/sh\nseq 20000; exit 4' });
  chmodSync(join(dir, 'node_modules/.bin/noisy'), 0o755);
  const result = await call('run_command', { command: 'noisy' });
  expect(result).toMatch(/^Exit code 4\.\n1\n2\n.*bytes cut from the middle.*\n20000\n$/s);
  expect(result.length).toBeLessThan(17_000);
});
