// Real environments from conda-forge that cannot use the GPU. Each cure downloads up to 3 GB.

import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { cacheFolder } from '../../scripts/lib/fetch.mjs';
import { output, which } from '../../scripts/lib/run.mjs';
import { SITE, program } from '../support/channel.mjs';
import { Environment, write } from '../support/environment.mjs';
import { NETWORK_VARIABLES } from '../support/index.mjs';
import { machineFor } from '../support/machine.mjs';
import { assertSameTree, tree } from '../support/tree.mjs';
import { Situation } from './situation.mjs';

const FORGE = ['--override-channels', '--channel', 'conda-forge'];

/** A machine that has `tool`, and a function that runs it as on one with a GPU. */
function machineWith(t, tool) {
  const machine = machineFor(t, undefined, { parent: cacheFolder });
  const caches = { MAMBA_ROOT_PREFIX: machine.folder('mamba'), PIXI_CACHE_DIR: machine.folder('pixi') };
  Object.assign(machine.variables, NETWORK_VARIABLES, caches);
  const tools = machine.folder('tools');
  for (const file of [program(tool), which('bash')]) symlinkSync(file, path.join(tools, path.basename(file)));
  machine.path.push(tools);
  const env = { ...machine.env, CONDA_OVERRIDE_CUDA: '12.8' };
  return { machine, run: (...args) => output(path.join(tools, tool), args, { env }) };
}

function situationAt(t, machine, prefix, { gpu = 'RTX 4070', driver = '570.124.06' } = {}) {
  const environment = new Environment(prefix, path.join(prefix, SITE));
  environment.python = path.join(prefix, 'bin/python');
  environment.output = (file, ...args) => output(file, args);
  return new Situation(t, { machine, environment, whatIf: ['--gpu', gpu, '--driver', driver] });
}

function condaSituation(t, specs, { tool = 'micromamba', ...options } = {}) {
  const { machine, run } = machineWith(t, tool);
  machine.variables.CONDA_PKGS_DIRS = machine.folder('pkgs');
  const prefix = path.join(machine.home, 'envs/work');
  const conda = (verb, ...args) => run(verb, '--yes', '--quiet', '--prefix', prefix, ...args);
  conda('create', ...FORGE, 'python=3.11', ...specs);
  /** Asserts that conda's next command, which names the package as the user once did, finds nothing to do. */
  const assertLasts = (name) =>
    assert.equal(JSON.parse(conda('install', '--dry-run', '--json', ...FORGE, name)).actions, undefined);
  return Object.assign(situationAt(t, machine, prefix, options), { conda, assertLasts });
}

const cudaOfTorch = (situation) => situation.python('import torch; print(torch.version.cuda)').trim();

test("torch's CPU build becomes its CUDA build", (t) => {
  const situation = condaSituation(t, ['pytorch=2.5.1=cpu*']);
  situation.assertCures({ cause: 'cpu-only-build', culprit: 'torch' }, () => {
    assert.match(cudaOfTorch(situation), /^12\./);
    situation.assertLoads('torch', ['libcublas.so.12', 'libcudnn.so.9']);
    situation.assertLasts('pytorch');
  });
  assert.equal(cudaOfTorch(situation), 'None');
});

test('a torch that is too new for the driver becomes the build for CUDA 11', (t) => {
  const situation = condaSituation(t, ['pytorch=2.5.1=cuda126*'], { gpu: 'RTX 3060', driver: '470.82.01' });
  situation.assertCures({ cause: 'driver-too-old', culprit: 'torch' }, () => {
    assert.equal(cudaOfTorch(situation), '11.8');
    assert.ok(!existsSync(path.join(situation.environment.path, 'bin/nvcc')));
    situation.assertLasts('pytorch');
  });
});

test('a library that was taken from under CuPy comes back', (t) => {
  const situation = condaSituation(t, ['cupy=13.4.1', 'cuda-version=12']);
  situation.conda('remove', '--force', 'cuda-nvrtc');
  situation.assertCures({ cause: 'library-missing', culprit: 'cupy' }, () => {
    situation.assertLoads('ctypes', ['libnvrtc.so.12']);
  });
});

// Mirrors of conda-forge lack the CUDA build of the llama.cpp that llama-cpp-python pins, so its record pins another.
test("llama-cpp-python gets llama.cpp's CUDA build", (t) => {
  const situation = condaSituation(t, ['llama-cpp-python=0.3.16', 'llama.cpp=6191=cpu*']);
  const meta = path.join(situation.environment.path, 'conda-meta');
  const record = path.join(
    meta,
    readdirSync(meta).find((name) => name.startsWith('llama-cpp-python-')),
  );
  write(record, readFileSync(record, 'utf8').replace('llama.cpp 6191.*', 'llama.cpp 7700.*'));
  situation.conda('install', ...FORGE, 'llama.cpp=7700=cpu*');

  situation.assertCures({ cause: 'cpu-only-build', culprit: 'llama-cpp-python' }, () => {
    assert.ok(existsSync(path.join(situation.environment.path, 'lib/libggml-cuda.so')));
    situation.assertLoads('ctypes', ['libcudart.so.12', 'libcublas.so.12']);
    situation.assertLasts('llama.cpp');
  });
});

test('a pixi project keeps its version of torch, and pixi then has nothing to do', (t) => {
  const { machine, run } = machineWith(t, 'pixi');
  const project = path.join(machine.home, 'project');
  const text = '[workspace]\nchannels = ["conda-forge"]\nplatforms = ["linux-64"]\n\n[dependencies]\n';
  const manifest = write(path.join(project, 'pixi.toml'), `${text}python = "3.11.*"\npytorch = "2.5.1.*" # ours\n`);
  run('install', '--manifest-path', manifest);
  const situation = situationAt(t, machine, path.join(project, '.pixi/envs/default'));
  situation.files = () => tree(project, { skip: /__pycache__/, byIdentity: true });

  situation.assertCures({ cause: 'cpu-only-build', culprit: 'torch' }, () => {
    assert.match(readFileSync(manifest, 'utf8'), /^pytorch = \{ version = "2\.5\.1\.\*", build = "cuda\*" \} # ours$/m);
    const repaired = situation.files();
    run('install', '--manifest-path', manifest);
    assertSameTree(situation.files(), repaired);
    assert.match(cudaOfTorch(situation), /^12\./);
  });
});
