// What the terminal says beside the verdict.

import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { write } from '../support/environment.mjs';
import { GPUS, assertNoError, machineFor } from '../support/machine.mjs';
import { torch } from '../support/packages.mjs';
import { assertStatus } from '../support/repairs.mjs';

test('settings that cannot be used are named, and the command goes on', (t) => {
  const machine = machineFor(t);
  const environment = machine.venv().install(torch({ sass: [86] }));
  const scan = (settings) => {
    write(path.join(machine.home, '.local/share/cudamedic/settings.json'), settings);
    return machine.run(['scan', '--env', environment.path, '--gpu', 'RTX 3090', '--json']);
  };
  assert.equal(scan('{"format": 1}').stderr, '');
  assertStatus(scan('{"format": 2}'), 0, /settings\.json are from a newer cudamedic/);
  const damaged = scan('{"format": 1,\n"torch_ind');
  assertStatus(damaged, 0, /settings\.json cannot be read, so the mirror .* line 2/);
  assert.equal(JSON.parse(damaged.stdout).format, 1);
});

test('a GPU without a name is called a GPU once', (t) => {
  const machine = machineFor(t);
  const environment = machine.venv().install(torch({ sass: [86] }));
  assert.match(machine.run(['scan', '--env', environment.path, '--gpu', 'sm_86']).stdout, /GPU sm_86 {2}/);
});

test('a file that is whole again is told as that', (t) => {
  const machine = machineFor(t, { gpus: [GPUS.rtx3090], driver: '570.124.06' });
  const environment = machine.activate(machine.venv().install(torch({ sass: [86] })));
  appendFileSync(environment.file('torch/version.py'), '# mine\n');
  assertNoError(machine.scan());
  environment.install(torch({ sass: [75] }));
  assertStatus(machine.run(['scan', '--verbose']), 1, /No file of torch is seen to differ .* did: version\.py\./);
});

test('an environment without GPU packages is not said to be hashed', (t) => {
  const machine = machineFor(t);
  const { snapshot } = machine.scan('--env', machine.venv().path, '--gpu', 'RTX 3090');
  assert.equal(snapshot.environments[0].hashed, false);
});
