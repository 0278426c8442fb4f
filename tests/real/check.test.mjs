// `check` with PyPI's packages, and extensions that really build after `fix --compile`.

import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';

import { condaPrefix } from '../../scripts/lib/fetch.mjs';
import { which } from '../../scripts/lib/run.mjs';
import { write } from '../support/environment.mjs';
import { assertNoError, assertOnlyError, explained } from '../support/machine.mjs';
import { assertStatus } from '../support/repairs.mjs';
import { assertSameTree } from '../support/tree.mjs';
import { situationFor } from './situation.mjs';

function check(situation, ...words) {
  const before = situation.files();
  const answer = situation.machine.json('check', ...situation.target, ...words);
  assertSameTree(situation.files(), before, { message: 'check changed the environment' });
  const added = answer.findings.filter(({ id }) => answer.added.includes(id));
  const errors = added
    .filter(({ severity }) => severity === 'error')
    .map(({ cause, culprit }) => `${cause} ${culprit}`);
  const advice = added[0]?.fixes[0].steps.map(({ title, commands }) => commands[0]?.text ?? title).join('\n');
  return { ...answer, errors, advice, told: `${explained(answer)}\n${advice}` };
}

describe('beside torch 2.8.0', () => {
  test('what does no harm is quiet, and a package without a wheel is followed but not built', (t) => {
    const situation = situationFor(t, { torch: true });
    const harmless = check(situation, 'transformers', 'accelerate', 'torchaudio==2.8.0', 'onnxruntime');
    assert.deepEqual([harmless.status, harmless.added, harmless.verdict.health], [0, [], 'good'], harmless.told);

    const sources = check(situation, 'omegaconf==2.3.0');
    const names = sources.unjudged.map(({ what }) => what.split(' ')[0]);
    assert.deepEqual([sources.status, names], [0, ['antlr4-python3-runtime']], sources.told);
  });

  test('an add-on for another torch would leave torchvision behind, and its release for this one is offered', (t) => {
    const situation = situationFor(t, { torch: true, installer: 'pip' });
    const answer = check(situation, 'torchaudio==2.7.1');
    assert.deepEqual([answer.status, answer.errors], [1, ['package-mismatch torchvision']], answer.told);
    assert.match(
      answer.advice,
      /^Take torchaudio==2\.8\.0 in place of torchaudio==2\.7\.1\n.* torchaudio==2\.8\.0 torch==2\.8\.0/,
    );
  });

  test("a custom node's onnxruntime would overwrite the GPU build", (t) => {
    const situation = situationFor(t, { torch: true, install: ['onnxruntime-gpu==1.23.2'] });
    const file = write(
      path.join(situation.machine.home, 'ComfyUI-Faces/requirements.txt'),
      'einops\r\nonnxruntime\r\n',
    );
    const answer = check(situation, path.dirname(file));
    assert.deepEqual([answer.status, answer.errors], [1, ['package-mismatch onnxruntime']], answer.told);
    assert.match(answer.advice, /^Leave out onnxruntime \(line 2/);
  });

  test("cuDNN for CUDA 13 would overwrite torch's", (t) => {
    const answer = check(situationFor(t, { torch: true }), 'nvidia-cudnn-cu13');
    assert.deepEqual([answer.status, answer.errors], [1, ['package-mismatch nvidia-cudnn-cu13']], answer.told);
  });
});

// It has a kernel and NVIDIA's headers that torch's include, but none of torch's own, which take minutes.
const KERNEL = `#include <cusolverDn.h>
__global__ void twice(float *x) { *x *= 2; }
void launch(float *x) { twice<<<1, 1>>>(x); }
`;
const MODULE = `#include <Python.h>
#include <cuda_runtime_api.h>
#include <string>
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "tiny"};
PyMODINIT_FUNC PyInit_tiny() {
  PyObject *module = PyModule_Create(&definition);
  PyModule_AddStringConstant(module, "cuda", std::to_string(CUDART_VERSION).c_str());
  return module;
}
`;
const SETUP = `from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
setup(name="tiny", ext_modules=[CUDAExtension("tiny", ["module.cpp", "kernel.cu"])], cmdclass={"build_ext": BuildExtension})
`;

/** Builds the extension with the machine's own variables, and returns the CUDA that it was built for. */
function build({ machine, environment }) {
  const folder = machine.folder('extension');
  for (const [name, text] of Object.entries({ 'kernel.cu': KERNEL, 'module.cpp': MODULE, 'setup.py': SETUP })) {
    write(path.join(folder, name), text);
  }
  const script = `cd "$1" && "$0" setup.py --quiet build_ext --inplace --force >&2 && "$0" -c 'import torch, tiny; print(tiny.cuda)'`;
  return environment.output('/bin/sh', '-c', script, environment.python, folder);
}

const nvcc = (cuda) => path.join(condaPrefix(`nvcc-${cuda}`, ['cuda-nvcc-impl', `cuda-version=${cuda}`]), 'bin');

function builderFor(t, options = { torch: true, driver: '572.61' }) {
  const situation = situationFor(t, { gpu: 'RTX 4070', ...options });
  situation.machine.path.push('/usr/bin');
  situation.compiles = () => situation.machine.json('check', ...situation.target, '--compile');
  return situation;
}

function assertCured(situation, cause, flags, cuda) {
  assertOnlyError(situation.compiles(), cause, null);
  const before = situation.files();
  assertStatus(situation.fix(...flags, '--yes'), 0);
  const after = situation.compiles();
  assertNoError(after);
  assert.equal(after.verdict.health, 'good', explained(after));
  assert.equal(build(situation), cuda);
  assertStatus(situation.undo('--yes'), 0);
  assertSameTree(situation.files(), before, { message: 'the undo did not restore the environment' });
}

function addMicromamba({ machine }) {
  symlinkSync(which('micromamba'), path.join(machine.folder('bin'), 'micromamba'));
}

describe('an extension builds after one repair', () => {
  test("with torch's toolkit behind a newer one, from the build's own error", (t) => {
    const situation = builderFor(t);
    situation.machine.path.unshift(nvcc('13.0'), nvcc('12.8'));
    let printed = '';
    assert.throws(
      () => build(situation),
      ({ message }) => /mismatches/.test((printed = message)),
    );
    const log = write(path.join(situation.machine.home, 'build.log'), printed);
    assertCured(situation, 'toolkit-mismatch', ['--error', log], '12080');
  });

  test("with no toolkit, by conda's nvcc", (t) => {
    const situation = builderFor(t);
    addMicromamba(situation);
    assertCured(situation, 'toolkit-mismatch', ['--compile'], '12080');
  });

  test('with gcc 15 in front of one that nvcc accepts', (t) => {
    const situation = builderFor(t);
    const { machine } = situation;
    const newer = path.join(condaPrefix('gcc-15', ['gxx_impl_linux-64=15']), 'bin/x86_64-conda-linux-gnu-');
    const front = machine.folder('front');
    for (const name of ['gcc', 'g++', 'c++']) symlinkSync(`${newer}${name}`, path.join(front, name));
    machine.path.unshift(front, nvcc('12.8'));
    machine.variables.LIBRARY_PATH = path.join(nvcc('12.8'), '../targets/x86_64-linux/lib');
    assertCured(situation, 'host-compiler', ['--compile'], '12080');
  });

  test('with a compiler that is off PATH', (t) => {
    const situation = builderFor(t);
    const { machine } = situation;
    machine.path = [nvcc('12.8')];
    for (const name of ['sh', 'which', 'as', 'ld']) symlinkSync(which(name), path.join(machine.folder('bin'), name));
    assertCured(situation, 'host-compiler', ['--compile'], '12080');
  });

  test("with a torch for CUDA 13, by NVIDIA's wheels", (t) => {
    const situation = builderFor(t, { install: ['torch==2.11.0'], driver: '580.65.06' });
    assertCured(situation, 'toolkit-mismatch', ['--compile'], '13000');
  });
});
