// Real packages in real uv and Poetry projects. Each cure is judged after the project's own sync.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { cacheFolder } from '../../scripts/lib/fetch.mjs';
import { NETWORK_VARIABLES } from '../support/index.mjs';
import { assertNoError, machineFor } from '../support/machine.mjs';
import { Project, projectFor } from '../support/projects.mjs';
import { mirrorTorchAs } from './support.mjs';

const PYPI = NETWORK_VARIABLES.PIP_INDEX_URL;
const head = '[project]\nname = "thesis"\nversion = "0"\nrequires-python = ">=3.11"\n';
const LOAD = 'import ctypes, sys; __import__(sys.argv[1]); [ctypes.CDLL(name) for name in sys.argv[2:]]';

/** On an RTX 4070 whose driver goes up to CUDA 12.8. Poetry has no variable for a mirror of PyPI. */
function realProject(t, tool, manifest) {
  const machine = machineFor(t, undefined, { parent: cacheFolder });
  Object.assign(machine.variables, NETWORK_VARIABLES, { PIP_NO_CACHE_DIR: '1' });
  if (PYPI) machine.variables.UV_DEFAULT_INDEX = PYPI;
  const mirror = tool === 'poetry' && PYPI ? `\n[[tool.poetry.source]]\nname = "mirror"\nurl = "${PYPI}"\n` : '';
  const whatIf = ['--gpu', 'RTX 4070', '--driver', '572.61'];
  return new Project(t, { tool, files: { 'pyproject.toml': manifest + mirror }, machine, whatIf });
}

/** As a launcher with no shell and no variables would run it. */
function python({ environment }, code, ...args) {
  return environment.output('/usr/bin/env', '-i', environment.python, '-B', '-c', code, ...args);
}

test('uv: a project that is locked to a torch for a CUDA that the driver lacks', (t) => {
  const project = realProject(t, 'uv', `${head}dependencies = ["numpy", "torch>=2,<2.11.1"]\n`);
  mirrorTorchAs(project.machine, '2.11.0+cu128');
  project.assertCures(() => {
    assert.match(
      python(project, 'import torch; print(torch.version.cuda, torch.ones(2).sum().item())'),
      /^12\.\d 2\.0$/,
    );
    assert.deepEqual(
      Object.keys(project.installed()).filter((name) => name.endsWith('-cu13')),
      [],
    );
    assertNoError(project.machine.scan(...project.target, '--quick'));
  });
});

test('Poetry: onnxruntime beside onnxruntime-gpu', (t) => {
  const dependencies = 'python = "^3.11"\nonnxruntime-gpu = "1.23.2"\nonnxruntime = "^1.20"  # for the tests\n';
  const manifest = `[tool.poetry]\npackage-mode = false\n\n[tool.poetry.dependencies]\n${dependencies}`;
  const project = realProject(t, 'poetry', manifest);
  // Poetry installs the two side by side, and either may win.
  project.environment.pip(
    'install',
    '--quiet',
    '--force-reinstall',
    '--no-deps',
    `onnxruntime==${project.installed().onnxruntime}`,
  );
  project.assertCures(() => {
    assert.equal(project.installed().onnxruntime, undefined);
    assert.match(python(project, 'import onnxruntime; print(onnxruntime.get_available_providers())'), /CUDAExecution/);
    python(project, LOAD, 'onnxruntime', 'libcudnn.so.9', 'libcublas.so.12', 'libcufft.so.11');
  });
});

test('Poetry: CuPy for a CUDA that the driver lacks', (t) => {
  const manifest = `${head}dependencies = ["cupy-cuda13x (==14.2.0)"]\n\n[tool.poetry]\npackage-mode = false\n`;
  const project = realProject(t, 'poetry', manifest);
  project.assertCures(() => {
    assert.match(project.read(), /dependencies = \["cupy-cuda12x\[ctk\]/);
    assert.match(python(project, 'from cupy_backends.cuda.libs import nvrtc; print(nvrtc.getVersion())'), /^\(12, /);
  });
});

const source = (url, name, part, priority) =>
  `\n[[tool.poetry.source]]\nname = "${name}"\nurl = "${url}/${part}"\npriority = "${priority}"\n`;

for (const [form, release, start] of [
  ['the standard list', undefined, `${head}dependencies = ["torch (>=2)"]\n\n[tool.poetry]\npackage-mode = false\n`],
  ["Poetry 1's table", 'poetry==1.8.5', '[tool.poetry]\npackage-mode = false\n'],
]) {
  test(`Poetry: a torch for the CPU in ${form} stays that for other systems`, (t) => {
    const entry = release
      ? 'python = "^3.11"\ntorch = { version = "^2", source = "cpu" }'
      : 'torch = { source = "cpu" }';
    const sources = (url) => source(url, 'main', 'simple', 'primary') + source(url, 'cpu', 'whl/cpu', 'explicit');
    const files = (url) => ({ 'pyproject.toml': `${start}\n[tool.poetry.dependencies]\n${entry}\n${sources(url)}` });
    const project = projectFor(t, { tool: 'poetry', release, files });
    project.assertCures(() => {
      assert.equal(project.installed().torch, '2.8.0+cu128');
      assert.match(project.read('poetry.lock'), /version = "2\.8\.0\+cpu"/);
    });
  });
}
