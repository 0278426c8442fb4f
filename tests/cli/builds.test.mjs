// What a scan reads of each framework's build and needs, from files that are laid out as its real wheels are.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { machineFor } from '../support/machine.mjs';
import { gpuDll, plainLibrary } from '../support/nvcc.mjs';

/** Files by their paths in site-packages. A text is the file's contents, and an object the options of a library. */
function distribution(pin, files = {}, requires = []) {
  const [name, version] = pin.split('==');
  const contents = ([file, it]) => {
    const build = /\.(dll|pyd)$/.test(file) ? gpuDll : plainLibrary;
    return [file, typeof it === 'string' ? it : readFileSync(build({ name: path.basename(file), ...it }))];
  };
  return { name, version, requires, files: Object.fromEntries(Object.entries(files).map(contents)) };
}

/** Of the first package: its accelerator and CUDA, and the names of its needs by their state. */
function read(t, packages, kind = 'venv') {
  const machine = machineFor(t);
  const environment = machine[kind]();
  packages.forEach((it) => environment.install(it));
  const scan = machine.scan('--env', environment.path, '--quick', '--gpu', 'RTX 4090', '--driver', '580.65.06');
  const { gpu } = scan.snapshot.environments[0].packages.find((it) => it.name === packages[0].name);
  const result = { build: `${gpu.accelerator} ${gpu.cuda ?? ''}`.trim() };
  for (const { name, state } of gpu.libraries.flatMap((it) => it.needs)) (result[state] ??= []).push(name);
  return result;
}

const TENSORFLOW_INFO = 'tensorflow/python/platform/build_info.py';
const wheel = (part, library) => distribution(`nvidia-${part}-cu12==1`, { [`nvidia/${part}/lib/${library}`]: {} });

test('TensorFlow finds only the wheels on its run path, however long that is', (t) => {
  const runpath = `${'$ORIGIN/../_solib_local/_U_S_Stensorflow:'.repeat(600)}$ORIGIN/../nvidia/cufft/lib`;
  const files = {
    [TENSORFLOW_INFO]: "[('is_cuda_build', True)]",
    'tensorflow/libtensorflow_framework.so.2': { runpath },
  };
  const tensorflow = distribution('tensorflow==2.22.1', files, ['nvidia-cublas-cu12<13.0; extra == "and-cuda"']);
  assert.deepEqual(read(t, [tensorflow, wheel('cufft', 'libcufft.so.11'), wheel('cusolver', 'libcusolver.so.11')]), {
    build: 'cuda 12',
    found: ['libcufft.so.11'],
    missing: [
      'libcudart.so.12',
      'libcublas.so.12',
      'libcublasLt.so.12',
      'libcusolver.so.11',
      'libcusparse.so.12',
      'libcudnn.so.9',
    ],
  });
});

test("TensorFlow's needs follow its release and its system, and a CPU build has none", (t) => {
  const of = (version, info, library, kind) =>
    read(t, [distribution(`tensorflow==${version}`, { [TENSORFLOW_INFO]: info, [library]: {} })], kind);
  const cuda = (version) => `[('cuda_version', '${version}'), ('is_cuda_build', True)]`;
  const framework = 'tensorflow/libtensorflow_framework.so.2';
  assert.equal(of('2.15.1', cuda('12.2'), framework).missing.at(-1), 'libcudnn.so.8');
  assert.deepEqual(of('2.21.0', "[('is_cuda_build', False)]", framework), { build: 'cpu' });
  const windows = of('2.10.1', cuda('64_112'), 'tensorflow/python/_pywrap_tensorflow_internal.pyd', 'windowsVenv');
  assert.deepEqual([windows.build, windows.unknown[0], windows.unknown.length], ['cuda 11.2', 'cudart64_110.dll', 8]);
});

test('jaxlib is built for the CPU until it has a plug-in', (t) => {
  const jaxlib = distribution('jaxlib==0.10.2');
  const plugin = distribution('jax-cuda13-pjrt==0.10.2', { 'jax_plugins/xla_cuda13/xla_cuda_plugin.so': {} });
  assert.deepEqual([read(t, [jaxlib]), read(t, [jaxlib, plugin])], [{ build: 'cpu' }, { build: 'cuda 13' }]);
  assert.ok(read(t, [plugin]).missing.includes('libcusolver.so.12'));
});

test("Numba's Python code needs NVVM, and the NVRTC of its bindings", (t) => {
  const numba = distribution('numba-cuda==0.30.4', { 'numba_cuda/__init__.py': '' }, ['cuda-bindings>=12.9.1']);
  const nvvm = distribution('nvidia-cuda-nvcc-cu12==12.9', {
    'nvidia/cuda_nvcc/nvvm/lib64/libnvvm.so': { name: 'libnvvm.so.4' },
  });
  const bindings = distribution('cuda-bindings==12.9.4');
  assert.deepEqual(read(t, [numba, bindings]), { build: 'cuda 12', missing: ['libnvvm.so.4', 'libnvrtc.so.12'] });
  assert.deepEqual(read(t, [numba, bindings, nvvm]).missing, ['libnvrtc.so.12']);
});

test('ONNX Runtime needs cuDNN although it is no longer linked to it', (t) => {
  const files = {
    'onnxruntime/capi/build_and_package_info.py': "package_name = 'onnxruntime-gpu'\r\ncuda_version = '13.0'\r\n",
    'onnxruntime/capi/libonnxruntime_providers_cuda.so': {},
  };
  const expected = { build: 'cuda 13.0', missing: ['libcudnn.so.9'] };
  assert.deepEqual(read(t, [distribution('onnxruntime-gpu==1.32.0', files)]), expected);
});

test("llama.cpp's build is that of its backends", (t) => {
  const build = (...names) => {
    const files = Object.fromEntries(names.map((name) => [`llama_cpp/lib/lib${name}.so`, {}]));
    return read(t, [distribution('llama-cpp-python==0.3.16', files)]).build;
  };
  const builds = [build('llama'), build('llama', 'ggml-cuda'), build('llama', 'ggml-vulkan')];
  assert.deepEqual(builds, ['cpu', 'cuda', 'unknown']);
});

test("PaddlePaddle's twin does not make it a CPU build", (t) => {
  const build = (name, cuda) =>
    read(t, [distribution(`${name}==2.6.2`, { 'paddle/version/__init__.py': `cuda_version     = '${cuda}'\n` })]).build;
  const builds = [build('paddlepaddle-gpu', '11.8'), build('paddlepaddle-gpu', 'False'), build('paddlepaddle', '11.8')];
  assert.deepEqual(builds, ['cuda 11.8', 'cuda', 'cpu']);
});

test('torchcodec does not miss the releases of FFmpeg that are not installed', (t) => {
  const core = (...names) => ({ needs: names.map((name) => plainLibrary({ name })) });
  const files = {
    'torchcodec/libtorchcodec_core6.so': core('libavutil.so.1'),
    'torchcodec/libtorchcodec_core7.so': core('libnvrtc.so.13'),
  };
  const scan = read(t, [
    distribution('torchcodec==1.0.0', files),
    distribution('torch==2.8.0', { 'torch/lib/libc10.so': {} }),
  ]);
  assert.deepEqual(scan, { build: 'cuda 13', missing: ['libnvrtc.so.13'] });
});
