// torch 2.16 for Windows, which leaves NVIDIA's DLLs in their own wheels and has cuda-pathfinder load them.
//
// PyPI has only its CPU build. So the code that loads the DLLs is cut from that wheel and put in front of the stand-in
// for torch, whose torch_cuda.dll links to the real DLLs of the real wheels.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';

import { hostPython, unpackedWheel, wheel } from '../../scripts/lib/fetch.mjs';
import { output } from '../../scripts/lib/run.mjs';
import { torch } from './packages.mjs';

export const FOR_WINDOWS = { platform: 'win_amd64' };
export const PATHFINDER = 'cuda-pathfinder==1.10.2';

const library = (spec, dll, call, folder = 'nvidia/cu13/bin/x86_64') => ({ spec, dll, call, folder });

/** The wheels of CUDA 13.2, each with a DLL of it and a function of that DLL. */
export const NVIDIA = {
  runtime: library('nvidia-cuda-runtime==13.2.86', 'cudart64_13.dll', 'cudaRuntimeGetVersion'),
  cupti: library('nvidia-cuda-cupti==13.2.86', 'cupti64_2026.1.2.dll', 'cuptiGetVersion'),
  nvrtc: library('nvidia-cuda-nvrtc==13.2.86', 'nvrtc64_130_0.dll', 'nvrtcVersion'),
  nvjitlink: library('nvidia-nvjitlink==13.5.79', 'nvJitLink_130_0.dll', 'nvJitLinkVersion'),
  cublas: library('nvidia-cublas==13.4.1.3', 'cublas64_13.dll', 'cublasGetVersion_v2'),
  cufft: library('nvidia-cufft==12.2.0.57', 'cufft64_12.dll', 'cufftGetVersion'),
  curand: library('nvidia-curand==10.4.2.66', 'curand64_10.dll', 'curandGetVersion'),
  cusolver: library('nvidia-cusolver==12.2.0.11', 'cusolver64_12.dll', 'cusolverGetVersion'),
  cusparse: library('nvidia-cusparse==12.7.10.12', 'cusparse64_12.dll', 'cusparseGetVersion'),
  cudnn: library('nvidia-cudnn-cu13==9.28.1.4', 'cudnn64_9.dll', 'cudnnGetVersion', 'nvidia/cudnn/bin'),
};

/** The whole text of the real `torch/__init__.py`. */
export function realSource() {
  const read = 'import sys, zipfile; sys.stdout.buffer.write(zipfile.ZipFile(sys.argv[1]).read("torch/__init__.py"))';
  return output(hostPython(), ['-c', read, wheel('torch==2.16.0', FOR_WINDOWS)]).replaceAll('\r\n', '\n');
}

function loadingCode() {
  const [code] = /^if sys\.platform == "win32":\n\n +def _load_dll_libraries[^]+del _load_dll_libraries\n/m.exec(
    realSource(),
  );
  return `import builtins, ctypes, glob, os, platform, sys, textwrap, warnings\n${code}`;
}

/** For `Environment.install`: a torch that needs these entries of `NVIDIA`. */
export function unbundledTorch(libraries, { sass = [86] } = {}) {
  const distribution = torch({
    version: '2.16.0+cu132',
    windows: true,
    sass,
    needs: libraries.map(({ spec, folder, dll }) => path.join(unpackedWheel(spec, FOR_WINDOWS), folder, dll)),
    imports: libraries.map(({ call }) => call),
    requires: [PATHFINDER, ...libraries.map(({ spec }) => spec)],
  });
  const standIn = readFileSync(new URL('stand-ins/torch.py', import.meta.url), 'utf8');
  const withoutLoop = standIn.replace(/^if sys\.platform == "win32":\n( .*\n)+/m, '');
  assert.notEqual(withoutLoop, standIn);
  distribution.files['torch/__init__.py'] = loadingCode() + withoutLoop;
  distribution.files['torch/version.py'] += 'xpu = None\n';
  return distribution;
}

/** Installs that torch with all that it requires. */
export function installUnbundledTorch(environment, libraries) {
  for (const spec of [PATHFINDER, ...libraries.map(({ spec }) => spec)]) environment.installWheel(spec, FOR_WINDOWS);
  return environment.install(unbundledTorch(libraries));
}
