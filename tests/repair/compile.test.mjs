// `check --compile`, and the repair that gives one environment's builds their tools.

import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { addBuilder, addGcc, addToolkit } from '../support/compilers.mjs';
import { write } from '../support/environment.mjs';
import { plain, torchStack } from '../support/index.mjs';
import { GPUS, assertNoError, assertOnlyError, errors } from '../support/machine.mjs';
import { assertStatus, benchFor } from '../support/repairs.mjs';

const TOOLS = [plain('setuptools', '80.0'), plain('ninja', '1.11')];
const MISMATCH =
  'RuntimeError: The detected CUDA version (13.0) mismatches the version that was used to compile\nPyTorch (12.8).';

function builderFor(t, tools = TOOLS) {
  const bench = benchFor(t, { gpu: GPUS.rtx4080, packages: [...torchStack('cu128'), ...tools] });
  addBuilder(bench.environment);
  bench.check = () => bench.machine.json('check', ...bench.target, '--compile');
  /** A variable as a program of the environment has it, once it has imported that module. */
  bench.seen = (name, module = 'torch.utils.cpp_extension') =>
    bench.environment.output(bench.environment.python, '-c', `import os, ${module}; print(os.environ.get('${name}'))`);
  return bench;
}

test("torch's toolkit is taken from the disk, for this environment's builds alone", (t) => {
  const bench = builderFor(t, [TOOLS[0]]);
  const { machine } = bench;
  bench.index.publish(TOOLS);
  const [newer, fitting] = ['13.0', '12.8'].map((version) => addToolkit(machine, version));
  machine.path.push(newer.bin, fitting.bin);
  machine.variables.CUDA_HOME = newer.path;
  addGcc(machine, 12);
  const before = bench.files();

  assertOnlyError(bench.check(), 'toolkit-mismatch', null);
  assertNoError(bench.scan());
  assertStatus(bench.fix('--compile', '--yes'), 0);

  assert.deepEqual(bench.check().findings, []);
  assert.deepEqual([bench.seen('CUDA_HOME'), bench.seen('CUDA_HOME', 'json')], [fitting.path, newer.path]);
  assert.equal(bench.seen('TORCH_CUDA_ARCH_LIST', 'setuptools'), '8.9');
  machine.variables.CUDA_HOME = machine.home;
  assert.equal(bench.seen('CUDA_HOME'), machine.home, 'a later choice of the user must stand');
  assertOnlyError(bench.check(), 'toolkit-mismatch', null);
  machine.variables.CUDA_HOME = newer.path;
  bench.assertUndoes(before);

  const error = write(path.join(machine.home, 'build.log'), MISMATCH);
  assertStatus(bench.fix('--error', error, '--yes'), 0);
  assert.equal(bench.seen('CUDA_HOME'), fitting.path);
});

test('a compiler that is too new, or named and absent, gives way to one that is there', (t) => {
  const bench = builderFor(t);
  const { machine } = bench;
  machine.path.push(addToolkit(machine, '12.8').bin);
  addGcc(machine, 15);
  const older = addGcc(machine, 14, { beside: true });
  assert.match(assertOnlyError(bench.check(), 'host-compiler', null).summary, /15\.1\.0 is newer/);
  const [warning] = bench.scan().findings;
  assert.deepEqual(warning.fixes[0].actions[0].change, { set: `-ccbin ${older}` });

  machine.variables.NVCC_PREPEND_FLAGS = '-ccbin g++-13 --threads 2';
  assert.match(assertOnlyError(bench.check(), 'host-compiler', null).summary, /g\+\+-13, and there is no such/);
  assert.equal(bench.scan().findings[0].severity, 'warning');
  assertStatus(bench.fix('--compile', '--yes'), 0);

  assert.deepEqual([bench.seen('CXX'), bench.seen('NVCC_PREPEND_FLAGS')], [older, '--threads 2']);
  assert.deepEqual(bench.scan().findings, []);
  rmSync(path.dirname(older), { recursive: true });
  assertOnlyError(bench.check(), 'host-compiler', null);
});

test("without a toolkit, conda's needs no administrator, and a list of architectures is held against it", (t) => {
  const bench = builderFor(t);
  const { machine } = bench;
  addGcc(machine, 12);
  write(path.join(machine.folder('bin'), 'micromamba'), '', 0o755);
  const [fix, forAll] = assertOnlyError(bench.check(), 'toolkit-mismatch', null).fixes;
  assert.deepEqual(
    fix.actions.map((action) => action.do),
    ['conda-install', 'build-with'],
  );
  assert.match(
    fix.steps
      .flatMap(({ commands }) => commands)
      .map(({ text }) => text)
      .join(),
    /cuda-version=12\.8/,
  );
  assert.deepEqual(
    [fix, forAll].map(({ steps }) => steps.some((step) => step.needs_administrator)),
    [false, true],
  );

  machine.path.push(addToolkit(machine, '12.4').bin);
  assertNoError(bench.check());
  machine.variables.TORCH_CUDA_ARCH_LIST = '8.9;12.0+PTX';
  assert.match(assertOnlyError(bench.check(), 'toolkit-mismatch', null).headline, /12\.4 can't compile for sm_120/);
  machine.variables.TORCH_CUDA_ARCH_LIST = '7.5';
  assert.deepEqual([errors(bench.check()), bench.check().verdict.health], [[], 'warning']);
});
