// The user's own work and their other environments outlive a repair, an undo and a deletion, or they are asked first.

import assert from 'node:assert/strict';
import { appendFileSync, existsSync, lstatSync, readFileSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { output } from '../../scripts/lib/run.mjs';
import { Environment, flipByte, write } from '../support/environment.mjs';
import { realVenv, torchFamily, torchStack } from '../support/index.mjs';
import { assertStatus, benchFor } from '../support/repairs.mjs';
import { assertSameTree, tree } from '../support/tree.mjs';

const LIBRARY = 'torch/lib/libtorch_cuda.so';
const EDIT = 'main = lambda: print("mine")\n';

function damaged(t, options) {
  const bench = benchFor(t, { packages: torchStack('cu128'), ...options });
  flipByte(bench.environment.file(LIBRARY), 1000);
  return bench;
}

test('an edited script is a loss, and the backup that holds it is not deleted unasked', (t) => {
  const bench = damaged(t);
  const edited = write(bench.environment.file('torch/run.py'), EDIT);
  const before = bench.files();
  bench.assertStops(['--yes'], 2, /--accept-losses.*run\.py has been edited/);

  const printed = assertStatus(bench.fix('--yes', '--accept-losses'), 0);

  assert.doesNotMatch(printed, /--delete/);
  assert.deepEqual(bench.repairs()[0].edits, [edited]);
  assertStatus(bench.run(['repairs', '--delete', '1']), 2, /only copy of your edits to .*run\.py/);
  bench.assertUndoes(before);
});

test('a library that a tool has changed is a loss, and one that is cut short is not', (t) => {
  const bench = benchFor(t, { packages: torchStack('cu128') });
  const library = bench.environment.file(LIBRARY);
  const whole = readFileSync(library);
  output('strip', [write(library, whole)]);
  bench.assertStops(['--yes'], 2, /--accept-losses.*libtorch_cuda\.so has been edited/);

  write(library, whole.subarray(0, -1));
  assert.deepEqual(bench.preview().preview.losses, []);
});

test("an edit through a symbolic link into uv's cache is there again after the undo", (t) => {
  const bench = benchFor(t, { packages: torchStack('cpu') });
  bench.machine.variables.UV_LINK_MODE = 'symlink';
  bench.environment = realVenv(bench.machine, { folder: 'linked', installer: 'uv', packages: torchStack('cu128') });
  const script = bench.environment.file('torch/run.py');
  assert.ok(lstatSync(script).isSymbolicLink());
  appendFileSync(script, EDIT);
  rmSync(bench.environment.file(LIBRARY));

  assertStatus(bench.fix('--yes', '--accept-losses'), 0);
  assertStatus(bench.undo('--yes'), 0);

  assert.ok(readFileSync(script, 'utf8').endsWith(EDIT));
});

test("in a package without a list, a fresh copy leaves the user's files and edits", (t) => {
  const bench = damaged(t, { double: true });
  const own = ['torch/run.py', 'torch/mine.py'].map((name) => write(bench.environment.file(name), EDIT));
  const library = write(bench.environment.file(LIBRARY));
  rmSync(bench.environment.file('torch-2.8.0+cu128.dist-info/RECORD'));

  assertStatus(bench.fix('--yes'), 0);

  assert.deepEqual(readFileSync(library), torchFamily('cu128')[0].files[LIBRARY]);
  assert.deepEqual(
    own.map((file) => readFileSync(file, 'utf8')),
    [EDIT, EDIT],
  );
});

test('another build in place of a package without a list is a loss', (t) => {
  const bench = benchFor(t, { packages: torchStack('cpu') });
  rmSync(bench.environment.file('torch-2.8.0+cpu.dist-info/RECORD'));
  assert.match(bench.preview().preview.losses.join(), /torch has no list of its files/);
});

test('an undo asks before it brings the fault into a package or an environment that was made anew', (t) => {
  const bench = damaged(t);
  assertStatus(bench.fix('--yes'), 0);
  const record = bench.environment.file('torch-2.8.0+cu128.dist-info/RECORD');
  write(record, readFileSync(record));
  assertStatus(bench.undo('--yes'), 2, /torch-2\.8\.0\+cu128, which has been installed anew/);

  rmSync(bench.environment.path, { recursive: true });
  realVenv(bench.machine, { installer: 'uv', packages: torchStack('cu128') });
  const healthy = bench.files();

  assertStatus(bench.undo('--yes'), 2, /\.venv, which has been made anew/);
  assertSameTree(bench.files(), healthy);
});

test('an environment that has gone is named in the list, and an undo says to move it back', (t) => {
  const bench = damaged(t);
  const [before, moved] = [bench.files(), path.join(bench.machine.home, 'moved')];
  assertStatus(bench.fix('--yes'), 0);
  renameSync(bench.environment.path, moved);

  assertStatus(bench.run(['repairs']), 0, /moved or deleted/);
  assertStatus(bench.undo('--yes'), 2, /move it back first/);

  renameSync(moved, bench.environment.path);
  bench.assertUndoes(before);
});

test('a venv gets another build in its own folder, and the torch that it shared stays', (t) => {
  const bench = benchFor(t);
  const { environment, machine } = bench;
  const settings = path.join(environment.path, 'pyvenv.cfg');
  write(settings, readFileSync(settings, 'utf8').replace(/include-system-site-packages.*\n/, ''));
  appendFileSync(settings, 'include-system-site-packages = true\n');
  const base = path.join(machine.home, '.local');
  const shared = new Environment(base, path.join(base, path.relative(environment.path, environment.site)));
  shared.install(torchFamily('cpu')[0]);
  const before = tree(shared.site);

  assertStatus(bench.fix('--yes'), 0);

  assert.ok(existsSync(environment.file(LIBRARY)));
  assertSameTree(tree(shared.site), before);
});
