// torch's add-ons, left behind by a change of torch, get the builds that go with it in one repair.

import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { addon, bitsandbytes, torchFor } from '../support/addons.mjs';
import { Index, plain, realVenv } from '../support/index.mjs';
import { GPUS, assertNoError, assertOnlyError, errors, machineFor } from '../support/machine.mjs';
import { Bench, assertStatus, whatIf } from '../support/repairs.mjs';
import { variants } from '../support/slow.mjs';

const index = new Index();
after(() => index.remove());

const FROM_PYPI = torchFor('2.8.0', { version: '2.8.0' });

function benchWith(t, packages, { installer = 'uv', folder, variables } = {}) {
  const machine = index.serve(machineFor(t));
  Object.assign(machine.variables, variables);
  const environment = realVenv(machine, { installer, folder, packages });
  return new Bench(t, { machine, index, environment, whatIf: whatIf(GPUS.rtx3090) });
}

const quickScan = (bench) => bench.machine.scan(...bench.target, '--quick');

function imports({ environment }, ...modules) {
  environment.output(environment.python, '-c', `import ${modules.join(', ')}`);
}

/** The tags of a release's file for the environment's Python. */
function tagsOf({ environment }) {
  const python = environment.output(environment.python, '-c', 'import sys; print("cp%d%d" % sys.version_info[:2])');
  return `${python}-${python}-linux_x86_64`;
}

function assertCured(bench, ...flags) {
  const before = bench.files();
  assertStatus(bench.fix('--yes', ...flags), 0);
  assertNoError(quickScan(bench));
  return () => bench.assertUndoes(before);
}

for (const installer of variants('uv', 'pip')) {
  test(`${installer}: flash-attn gets its makers' file, although that has the installed version`, (t) => {
    const bench = benchWith(t, [...FROM_PYPI, addon('flash-attn', '2.8.3', '2.6.0')], { installer });
    const file = `v2.8.3/flash_attn-2.8.3+cu12torch2.8cxx11abiTRUE-${tagsOf(bench)}.whl`;
    const build = addon('flash-attn', '2.8.3', '2.8.0', { requires: ['torch', 'einops'] });
    Object.assign(bench.machine.variables, index.publishFile('CUDAMEDIC_FLASH_ATTN_INDEX', file, build));
    index.publish([plain('einops', '0.8.1')]);
    assertOnlyError(quickScan(bench), 'package-mismatch', 'flash-attn');

    const undo = assertCured(bench);

    imports(bench, 'flash_attn', 'einops');
    undo();
  });
}

test("one repair cures all the add-ons, from PyPI and their makers' pages, and leaves torch", (t) => {
  const builds = (release, [audio, vllm, xformers, scatter]) => [
    addon('torchaudio', audio, release, { requires: [`torch==${release}`] }),
    addon('vllm', vllm, release, { requires: [`torch==${release}`, `torchaudio==${audio}`, `xformers==${xformers}`] }),
    addon('xformers', xformers, release, { requires: [`torch==${release}`] }),
    addon('torch-scatter', scatter, release),
  ];
  const current = builds('2.8.0', ['2.8.0', '0.10.2', '0.0.32.post1', '2.1.2+pt28cu128']);
  const variables = index.publishFile('CUDAMEDIC_PYG_INDEX', '.', current.pop());
  index.publish([...current, addon('vllm', '0.20.2', '2.11.0', { requires: ['torch==2.11.0'] })]);
  const old = builds('2.7.1', ['2.7.1', '0.10.1.1', '0.0.31', '2.1.2+pt27cu126']);
  const bench = benchWith(t, [...FROM_PYPI, ...old], { variables });
  const asked = index.requests().length;

  const undo = assertCured(bench);

  imports(bench, 'torchaudio', 'vllm', 'xformers', 'torch_scatter');
  const { torch, vllm, xformers } = bench.environment.versions();
  assert.deepEqual([torch, vllm, xformers], ['2.8.0', '0.10.2', '0.0.32.post1']);
  const requests = index.requests().slice(asked).join('\n');
  assert.match(requests, /torch-2\.8\.0\+cu128\.html/);
  assert.doesNotMatch(requests, /\/whl\//);
  undo();
});

test('an unknown add-on that is ahead of torch gets its release for this torch, and not its newest', (t) => {
  const release = (version, torch) => addon('fast-ops', version, torch, { requires: [`torch==${torch}`] });
  index.publish([release('1.0', '2.7.1'), release('1.1', '2.8.0'), release('1.3', '2.11.0')]);
  const bench = benchWith(t, [...FROM_PYPI, release('1.2', '2.11.0')]);

  assertCured(bench);

  imports(bench, 'fast_ops');
  assert.equal(bench.environment.versions()['fast-ops'], '1.1');
});

test('torch moves back for an unknown add-on that has no release for this torch', (t) => {
  const last = addon('old-ops', '2.0', '2.7.1', { requires: ['torch==2.7.1'] });
  index.publish([last, ...torchFor('2.7.1', { variant: 'cu126', version: '2.7.1' })]);
  const bench = benchWith(t, [...FROM_PYPI, last]);

  assertCured(bench);

  imports(bench, 'old_ops');
  assert.equal(bench.environment.versions().torch, '2.7.1');
});

test('torch moves back for mmcv, whose last build is for torch 2.4', (t) => {
  const variables = index.publishFile('CUDAMEDIC_OPENMMLAB_INDEX', 'cu121/torch2.4', addon('mmcv', '2.1.0', '2.4.1'));
  index.publish(torchFor('2.4.1', { variant: 'cu121', version: '2.4.1' }));
  const bench = benchWith(t, [...FROM_PYPI, addon('mmcv', '2.1.0', '2.4.1')], { variables });
  const plans = bench.preview().plans;
  assert.match(plans[1].steps.at(-1).commands[0].text, /--no-build-isolation --no-binary=mmcv mmcv==2\.1\.0$/);

  bench.assertStops(['--yes'], 2, /torch goes back from 2\.8\.0 to 2\.4\.1/);
  assertCured(bench, '--accept-losses');

  imports(bench, 'mmcv');
  assert.equal(bench.environment.versions().torch, '2.4.1');
});

test("a third party's build is named, and taken only with consent", (t) => {
  const bench = benchWith(t, [...torchFor('2.11.0'), addon('flash-attn', '2.8.3', '2.8.0')]);
  const file = `v0.9.4/flash_attn-2.8.3+cu128torch2.11-${tagsOf(bench)}.whl`;
  const build = addon('flash-attn', '2.8.3+cu128torch2.11', '2.11.0');
  Object.assign(bench.machine.variables, index.publishFile('CUDAMEDIC_FLASH_ATTN_PREBUILT_INDEX', file, build));

  bench.assertStops(['--yes'], 2, /comes from mjun0812 on GitHub, not from its makers/);
  assertCured(bench, '--accept-losses');

  imports(bench, 'flash_attn');
});

test('a file that its makers no longer have is named, and nothing changes', (t) => {
  const variables = { CUDAMEDIC_FLASH_ATTN_INDEX: `${index.url}/files/none` };
  const bench = benchWith(t, [...FROM_PYPI, addon('flash-attn', '2.8.3', '2.6.0')], { variables });

  bench.assertStops(['--yes', '--plan', '1'], 1, /There is no flash-attn for this Python at .*flash_attn-2\.8\.3/);
});

test("PyPI's unrelated nunchaku is replaced beside diffusers, and left alone elsewhere", (t) => {
  const bench = benchWith(t, [...FROM_PYPI, plain('nunchaku', '0.16.1')]);
  assertNoError(quickScan(bench));
  bench.environment.add([plain('diffusers', '0.36.0')]);
  const file = `v1.2.1/nunchaku-1.2.1+cu12.8torch2.8-${tagsOf(bench)}.whl`;
  const build = addon('nunchaku', '1.2.1+cu12.8torch2.8', '2.8.0');
  Object.assign(bench.machine.variables, index.publishFile('CUDAMEDIC_NUNCHAKU_INDEX', file, build));
  assertOnlyError(quickScan(bench), 'package-mismatch', 'nunchaku');

  assertCured(bench);

  imports(bench, 'nunchaku');
  assert.equal(bench.environment.versions().nunchaku, '1.2.1+cu12.8torch2.8');
});

test("bitsandbytes without a library for torch's CUDA is upgraded as far as this torch allows", (t) => {
  index.publish([bitsandbytes('0.49.2', [124, 128]), bitsandbytes('0.60.0', [130], ['torch>=2.11'])]);
  const bench = benchWith(t, [...FROM_PYPI, bitsandbytes('0.43.3', [121, 124])]);
  assert.deepEqual(errors(quickScan(bench)), [{ cause: 'package-mismatch', culprit: 'bitsandbytes' }]);

  assertCured(bench);

  assert.equal(bench.environment.versions().bitsandbytes, '0.49.2');
});
