// The other ways in which an installation goes wrong, and the other places that wheels come from.

import assert from 'node:assert/strict';
import { cpSync, existsSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { flipByte, write } from '../support/environment.mjs';
import { torchFamily, torchStack } from '../support/index.mjs';
import { GPUS, assertNoError } from '../support/machine.mjs';
import { extension } from '../support/packages.mjs';
import { TORCH_FILES, assertStatus, benchFor } from '../support/repairs.mjs';
import { variants } from '../support/slow.mjs';
import { assertSameTree, tree } from '../support/tree.mjs';

const LIBRARY = 'torch/lib/libtorch_cuda.so';

const DAMAGE = {
  'a deleted library': (environment) => rmSync(environment.file(LIBRARY)),
  'a deleted folder': (environment) => rmSync(environment.file('torch'), { recursive: true }),
  'an empty library, with its RECORD lost'(environment) {
    write(environment.file(LIBRARY));
    rmSync(environment.file('torch-2.8.0+cu128.dist-info/RECORD'));
  },
  "a flipped byte, beside an older torch's metadata"(environment) {
    const [[older], newer] = [torchFamily('cu126', { release: '2.7.1' }), environment.file('kept')];
    const info = environment.file('torch-2.8.0+cu128.dist-info');
    renameSync(info, newer);
    environment.install(older);
    renameSync(newer, info);
    Object.entries(torchFamily('cu128')[0].files).forEach(([file, bytes]) => write(environment.file(file), bytes));
    flipByte(environment.file(LIBRARY), 1000);
  },
};

for (const [name, damage] of Object.entries(DAMAGE)) {
  test(`${name} is made whole`, (t) => {
    const bench = benchFor(t, { packages: torchStack('cu128') });
    const whole = bench.files();
    damage(bench.environment);
    const before = bench.files();

    assertStatus(bench.fix('--yes'), 0);

    assertSameTree(bench.files(), whole, { except: /torch-2\.8\.0\+cu128\.dist-info\// });
    bench.assertUndoes(before);
  });
}

for (const installer of variants('uv', 'pip')) {
  test(`${installer} takes the wheels from the user's folder when no index answers`, (t) => {
    const bench = benchFor(t, { installer, packages: torchStack('cpu') });
    const wheels = bench.machine.folder('wheels');
    cpSync(path.join(bench.index.folder, 'whl/cu128'), wheels, { recursive: true });
    bench.index.fail('off');
    Object.assign(bench.machine.variables, { PIP_NO_INDEX: '1', PIP_FIND_LINKS: wheels });
    write(path.join(bench.machine.home, 'project/uv.toml'), `no-index = true\nfind-links = ['${wheels}']\n`);
    const before = bench.files();

    assertStatus(bench.fix('--yes'), 0);

    assertNoError(bench.scan());
    bench.assertUndoes(before);
  });
}

test("PyPI's torch, whose version names no build, is not exchanged for a CPU build of that version", (t) => {
  const [torch, torchvision] = torchFamily('cu128');
  const fromPypi = { ...torch, version: '2.8.0' };
  const bench = benchFor(t, { packages: [...torchStack('cu128').slice(0, -2), fromPypi, torchvision] });
  bench.index.publish([fromPypi, ...torchFamily('cpu')]);
  const whole = bench.files();
  flipByte(bench.environment.file(LIBRARY), 1000);

  assertStatus(bench.fix('--yes'), 0);

  assertSameTree(bench.files(), whole, { except: /torch-2\.8\.0\.dist-info\// });
});

test('the active environment needs no --env, and --json tells what was done', (t) => {
  const bench = benchFor(t, { double: true, packages: torchStack('cpu') });
  bench.machine.activate(bench.environment);
  const before = bench.files();

  const { stdout } = bench.run(['fix', '--yes', '--json']);

  const { status, finding, repair, result } = JSON.parse(stdout);
  assert.deepEqual([status, finding.cause, repair.state, result.verdict], ['done', 'cpu-only-build', 'done', 'fixed']);
  assertSameTree(bench.files(), before, { except: TORCH_FILES });
  assert.equal(JSON.parse(bench.undo('--yes', '--json').stdout).repair.state, 'undone');
  assertSameTree(bench.files(), before);
});

test('a repair that does not cure the fault is not called fixed', (t) => {
  const bench = benchFor(t, { double: true, packages: torchStack('cpu') });
  const [torch] = torchFamily('cu128');
  const files = { ...torch.files, 'torch/__init__.py': 'raise OSError("no luck")\n' };
  bench.index.publish([{ ...torch, files }], { variant: 'cu128' });
  const before = bench.files();

  assertStatus(bench.fix('--yes'), 1, /cudamedic undo/);

  assert.notEqual(bench.repairs()[0].outcome, 'fixed');
  bench.assertUndoes(before);
});

test('an extension that must be rebuilt gets its commands, and nothing is changed', (t) => {
  const bench = benchFor(t, { packages: torchStack('cu128') });
  bench.environment.install(extension({ sass: [61, 86] }));
  bench.assertStops(['--yes'], 1, /TORCH_CUDA_ARCH_LIST/);
  assert.deepEqual([bench.repairs(), bench.index.requests()], [[], []]);
});

test('compile caches are emptied, and come back', (t) => {
  const bench = benchFor(t, { gpu: GPUS.rtx3090, packages: torchStack('cu128') });
  const { home } = bench.machine;
  const cached = ['.nv/ComputeCache/0/1/abc', '.triton/cache/abc/kernel.cubin'].map((it) =>
    write(path.join(home, it), it),
  );
  const error = write(
    path.join(bench.machine.root, 'error.txt'),
    'RuntimeError: CUDA error: device kernel image is invalid',
  );
  const before = tree(home);
  const plan =
    bench.preview('--error', error).plans.findIndex(({ actions }) => actions.some((it) => it.do === 'clear-caches')) +
    1;

  assertStatus(bench.fix('--yes', '--error', error, '--plan', String(plan)), 1, /your program/);

  assert.deepEqual(cached.filter(existsSync), []);
  bench.assertUndoes(before, () => tree(home));
});
