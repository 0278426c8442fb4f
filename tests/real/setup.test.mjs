// `cudamedic setup` with real packages from PyPI, and a notebook that real Jupyter runs.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';

import { cacheFolder, condaPrefix } from '../../scripts/lib/fetch.mjs';
import { output, which } from '../../scripts/lib/run.mjs';
import { write } from '../support/environment.mjs';
import { NETWORK_VARIABLES, RealVenv, installUv, realVenv, torchFamily } from '../support/index.mjs';
import { assertNoError, machineFor } from '../support/machine.mjs';
import { notebook } from '../support/notebooks.mjs';
import { assertStatus } from '../support/repairs.mjs';
import { assertSameTree } from '../support/tree.mjs';
import { Situation, situationFor } from './situation.mjs';

/** A machine with nothing at `gpu-env`, from which PyTorch's own index cannot be had. */
function fromNothing(t, { gpu = 'RTX 4090', driver = '570.124.06', uv = true } = {}) {
  const machine = machineFor(t, undefined, { parent: cacheFolder });
  const noMirror = pathToFileURL(machine.folder('empty-mirror')).href;
  Object.assign(machine.variables, NETWORK_VARIABLES, { CUDAMEDIC_TORCH_INDEX: noMirror });
  if (uv) installUv(machine);
  const environment = { path: path.join(machine.home, 'gpu-env') };
  return new Situation(t, { machine, environment, whatIf: ['--gpu', gpu, '--driver', driver] });
}

/** Asserts that one `setup` passes `judge`, that a second has nothing to do, and that one `undo` leaves nothing. */
function assertSetsUp(situation, words, judge) {
  const { machine, target } = situation;
  const done = situation.run(['setup', ...words, ...target, '--yes', '--json']);
  assertStatus(done, 0);
  situation.environment = new RealVenv(machine, situation.environment.path, 'pip');
  assertNoError(machine.scan(...target, '--quick'));
  judge(situation.environment.versions());

  const names = words.filter((word) => /^[a-z]/.test(word));
  assertStatus(situation.run(['setup', ...names, ...target, '--yes']), 0, /nothing to do/);
  assertStatus(situation.undo('--yes'), 0);
  assert.ok(!existsSync(situation.environment.path));
}

test("torch and CuPy share the CUDA that the driver has, from PyPI where PyTorch's index fails", (t) => {
  const situation = fromNothing(t);
  assertSetsUp(situation, ['torch', 'torchvision', 'cupy'], (versions) => {
    assert.ok(versions['cupy-cuda12x']);
    assert.equal(situation.python('import torch, torchvision, cupy; print(torch.version.cuda)'), '12.8');
  });
});

test('faster-whisper gets the cuBLAS that it opens, with pip alone', (t) => {
  const situation = fromNothing(t, { uv: false });
  assertSetsUp(situation, ['faster-whisper'], () => situation.assertLoads('faster_whisper', ['libcublas.so.12']));
});

test('an empty venv is pointed to setup, which fills it', (t) => {
  const situation = situationFor(t);
  const before = situation.files();
  assertStatus(situation.fix('--yes'), 0, /cudamedic setup/);

  assertStatus(situation.run(['setup', 'numba', ...situation.target, '--yes']), 0);

  const load = 'from cuda.pathfinder import load_nvidia_dynamic_lib as load; import numba.cuda; print(load("nvvm"))';
  assert.match(situation.python(load), /libnvvm/);
  assertStatus(situation.undo('--yes'), 0);
  assertSameTree(situation.files(), before);
});

test('JAX for a GTX 1080 is that for CUDA 12, although the driver has 13', (t) => {
  const { machine, target } = fromNothing(t, { gpu: 'GTX 1080', driver: '580.65.06' });
  const { preview } = machine.json('setup', 'jax', ...target, '--dry-run');
  const plugins = preview.packages.map(({ name }) => name).filter((name) => name.endsWith('-plugin'));
  assert.deepEqual(plugins, ['jax-cuda12-plugin']);
});

test('vLLM comes in the release for a torch that runs here, and insightface without the CPU twin', (t) => {
  const { machine, target } = fromNothing(t);
  const versions = (name) => {
    const { packages } = machine.json('setup', name, ...target, '--dry-run').preview;
    return Object.fromEntries(packages.map((change) => [change.name, change.to]));
  };
  const { vllm, torch } = versions('vllm');
  assert.deepEqual([vllm, torch], ['0.19.1', '2.10.0']);
  assert.deepEqual(
    Object.keys(versions('insightface')).filter((name) => name.startsWith('onnxruntime')),
    ['onnxruntime-gpu'],
  );
});

/** uv's list of downloads, with conda-forge's Python in place of the one on GitHub. */
function pythonMirror(machine) {
  const [prefix, folder] = [condaPrefix('python', ['python=3.12']), machine.folder('pythons')];
  const archive = path.join(folder, 'cpython.tar');
  symlinkSync(prefix, path.join(folder, 'python'));
  const others = '--exclude=_sysconfigdata_x86_64_conda*';
  output('tar', ['-cf', archive, '-C', folder, others, 'python/bin', 'python/lib']);
  const [major, minor, patch] = output(path.join(prefix, 'bin/python'), ['-V']).match(/\d+/g).map(Number);
  const platform = { arch: { family: 'x86_64', variant: null }, os: 'linux', libc: 'gnu' };
  const download = { name: 'cpython', ...platform, major, minor, patch, url: pathToFileURL(archive).href };
  return pathToFileURL(write(path.join(folder, 'list.json'), JSON.stringify({ python: download }))).href;
}

test('with neither that Python nor uv, both are downloaded, and nothing stays outside the environment', (t) => {
  const situation = fromNothing(t, { uv: false });
  const { machine } = situation;
  symlinkSync(which('curl'), path.join(machine.folder('bin'), 'curl'));
  machine.variables.UV_PYTHON_DOWNLOADS_JSON_URL = pythonMirror(machine);
  assertSetsUp(situation, ['ctranslate2', '--python=3.12', '--accept-losses'], () => {
    const base = situation.python('import sys; print(sys.base_prefix)');
    assert.ok(base.startsWith(path.join(situation.environment.path, '.python/cpython-3.12')), base);
    situation.assertLoads('ctranslate2', ['libcublas.so.12']);
  });
  assert.deepEqual([readdirSync(machine.home), readdirSync(machine.env.TMPDIR)], [[], []]);
});

test('Jupyter runs a switched notebook in the other environment', (t) => {
  const { machine, whatIf } = fromNothing(t);
  const withKernel = (folder, variant, ...more) => {
    const environment = realVenv(machine, { installer: 'uv', folder });
    environment.pip('install', '--quiet', 'ipykernel', ...more);
    return environment.install({ ...torchFamily(variant)[0], requires: [] });
  };
  const [old, work] = [withKernel('.venvs/old', 'cpu', 'nbclient'), withKernel('.venvs/work', 'cu128')];
  old.output(old.python, '-m', 'ipykernel', 'install', '--user', '--name', 'old');
  const [file, result] = ['a.ipynb', 'prefix.txt'].map((name) => path.join(machine.home, 'notes', name));
  notebook(file, { name: 'old', code: `import sys, pathlib\npathlib.Path("${result}").write_text(sys.prefix)` });
  const runsIn = () => {
    old.output(path.join(old.path, 'bin/jupyter-execute'), file);
    return output('cat', [result]).trim();
  };

  assert.equal(runsIn(), old.path);
  assertStatus(machine.run(['fix', '--env', file, ...whatIf, '--yes']), 0, /Switch the notebook to “work”/);
  assert.equal(runsIn(), work.path);
  assertStatus(machine.run(['undo', '--yes']), 0);
  assert.equal(runsIn(), old.path);
});
