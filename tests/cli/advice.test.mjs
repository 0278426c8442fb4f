// The commands that a finding advises, really run: they cure it, and change no other package.

import assert from 'node:assert/strict';
import { readFileSync, truncateSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { hostPython, pythonWith } from '../../scripts/lib/fetch.mjs';
import { output, which } from '../../scripts/lib/run.mjs';
import { assertNoError, assertOnlyError, machineFor } from '../support/machine.mjs';

const WHAT_IF = ['--gpu', 'A100', '--driver', '570.124', '--deep'];
const NVJPEG = 'nvidia-nvjpeg-cu12==12.4.0.76';
const FOLDER = "Ann's 模型";

/** Damages nvJPEG, follows the first fix in a shell, and checks again. */
function assertCures(machine, prefix, culprit, env = {}) {
  const scan = () => machine.scan('--env', prefix, ...WHAT_IF);
  const packages = ({ snapshot }) => snapshot.environments[0].packages;
  const versions = (report) => packages(report).map(({ name, version }) => `${name} ${version}`);
  const whole = scan();
  assertNoError(whole);
  truncateSync(packages(whole).find(({ name }) => name === culprit).gpu.libraries[0].path, 4096);

  const [fix] = assertOnlyError(scan(), 'broken-install', culprit).fixes;
  for (const { text } of fix.steps.flatMap((step) => step.commands)) {
    output('bash', ['-c', text], { env });
  }
  const cured = scan();
  assertNoError(cured);
  assert.deepEqual(versions(cured), versions(whole));
}

test('with pip', (t) => {
  const machine = machineFor(t);
  const prefix = path.join(machine.home, FOLDER);
  output(hostPython(), ['-m', 'venv', prefix]);
  output(path.join(prefix, 'bin/python'), ['-m', 'pip', 'install', '--quiet', NVJPEG]);
  assertCures(machine, prefix, 'nvidia-nvjpeg-cu12');
});

test('with uv, whose cache holds the damage too', (t) => {
  const machine = machineFor(t);
  const prefix = path.join(machine.home, FOLDER);
  const tools = path.dirname(pythonWith('uv', ['uv==0.13.15']));
  const env = { UV_CACHE_DIR: machine.folder('uv-cache') };
  const uv = (...args) => output(path.join(tools, 'uv'), args, { env });
  uv('venv', '--python', hostPython(), prefix);
  uv('pip', 'install', '--python', prefix, NVJPEG);
  machine.path.push(tools);
  assertCures(machine, prefix, 'nvidia-nvjpeg-cu12', env);
});

const micromamba = which('micromamba');
test('with micromamba, whose cache holds the damage too', { skip: !micromamba && 'needs micromamba' }, (t) => {
  const machine = machineFor(t);
  const prefix = path.join(machine.home, 'envs/work');
  const env = { HOME: machine.home, MAMBA_ROOT_PREFIX: machine.folder('mamba') };
  const specs = ['python=3.11', 'libnvjpeg', 'cuda-version=12.8'];
  const create = (folder, ...words) =>
    output(micromamba, ['create', '--yes', '--quiet', '--prefix', folder, '--channel', 'conda-forge', ...words], {
      env,
    });
  create(prefix, ...specs);
  machine.path.push(path.dirname(micromamba));
  assertCures(machine, prefix, 'libnvjpeg', env);

  const next = path.join(machine.home, 'envs/next');
  create(next, ...specs.slice(1));
  const [cured, made] = [prefix, next].map((folder) => readFileSync(path.join(folder, 'lib/libnvjpeg.so.12')));
  assert.ok(made.equals(cured), 'the cache has damaged the next environment');
});
