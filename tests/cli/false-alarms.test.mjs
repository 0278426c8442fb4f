// Machines that look wrong and work. Those that need large wheels are in tests/real.

import assert from 'node:assert/strict';
import { readFileSync, rmSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';

import { condaPrefix } from '../../scripts/lib/fetch.mjs';
import { write } from '../support/environment.mjs';
import { GPUS, assertNoError, assertOnlyError, explained, machineFor } from '../support/machine.mjs';
import { gpuLibrary } from '../support/nvcc.mjs';
import { extension, libraryBytes, torch } from '../support/packages.mjs';

/** An activated venv with torch, on a machine where that works. */
function withTorch(t, { gpus = [GPUS.rtx4080], driver = '570.133.07', ...build } = {}) {
  const machine = machineFor(t, { gpus, driver });
  return { machine, environment: machine.activate(machine.venv()).install(torch({ sass: [75, 86], ...build })) };
}

/** Neither the tests nor the files alone may give an error. */
function assertWorks(machine, ...args) {
  assertNoError(machine.scan('--quick', ...args));
  const scan = machine.scan(...args);
  assertNoError(scan);
  return scan;
}

function assertWarns(scan, cause, culprit) {
  assertNoError(scan);
  const warnings = scan.findings.filter((it) => it.severity === 'warning' && it.cause === cause);
  assert.deepEqual(
    warnings.map((it) => it.culprit),
    [culprit],
    explained(scan),
  );
}

function assertSaysNothingOf(scan, cause) {
  assertNoError(scan);
  assert.ok(!scan.findings.some((it) => it.cause === cause), explained(scan));
}

describe('numbers that differ', () => {
  test('an RTX 40 runs sm_86 code', (t) => {
    assert.deepEqual(assertWorks(withTorch(t, { sass: [86] }).machine).findings, []);
  });

  for (const driver of ['525.60.13', '535.183.01']) {
    test(`driver ${driver} runs a build for CUDA 12.9`, (t) => {
      assertWorks(withTorch(t, { driver, version: '2.8.0+cu129' }).machine);
    });
  }

  for (const version of ['11.5', '12.1', '13.0']) {
    test(`toolkit ${version} does not matter to a wheel for 12.8`, (t) => {
      const { machine } = withTorch(t);
      const toolkit = machine.toolkit(version);
      machine.path.push(toolkit.bin);
      machine.libraryPath.push(toolkit.lib);
      machine.variables.CUDA_HOME = toolkit.path;
      assert.equal(assertWorks(machine).snapshot.toolkits.find((it) => it.in_use).version, version);
    });
  }

  test('torchaudio 2.11 accepts torch 2.12', (t) => {
    const { machine, environment } = withTorch(t, { driver: '580.65.06', version: '2.12.0+cu130' });
    environment.installWheel('torchaudio==2.11.0');
    assertSaysNothingOf(machine.scan('--quick'), 'package-mismatch');
  });
});

describe('code that does not fit', () => {
  test('an extension with PTX runs on a newer GPU, although nvcc adds a container without any', (t) => {
    const { machine, environment } = withTorch(t, { gpus: [GPUS.rtx5080], driver: '575.51.03', sass: [120] });
    environment.install(extension({ sass: [75], ptx: [75] }));
    assertSaysNothingOf(assertWorks(machine), 'arch-not-built');
  });

  test("a library of NVIDIA's may hold nothing but an empty container for an old GPU", (t) => {
    const { machine, environment } = withTorch(t, { requires: ['nvidia-cufft-cu12==11.3.3.83'] });
    const files = { 'nvidia/cufft/lib/libcufft.so.11': libraryBytes('libcufft.so.11', { sass: [52], kernels: false }) };
    environment.install({ name: 'nvidia-cufft-cu12', version: '11.3.3.83', files });
    assert.deepEqual(assertWorks(machine).findings, []);
  });

  test('torchao has libraries for sm_90a and sm_100a, none for a T4, and works through torch', (t) => {
    const { machine, environment } = withTorch(t);
    environment.installWheel('torchao==0.13.0');
    assertSaysNothingOf(machine.scan('--quick'), 'arch-not-built');
    machine.setDriver({ gpus: [GPUS.t4] });
    assertNoError(machine.scan('--quick'));
  });

  test('a weaker second GPU that the build leaves out is a warning', (t) => {
    const { machine } = withTorch(t, { gpus: [GPUS.gtx1080, GPUS.rtx4080] });
    assertWarns(assertWorks(machine), 'gpu-too-old', 'torch');
  });

  test('one library of several is less than an error', (t) => {
    const { machine, environment } = withTorch(t);
    const partial = extension({ sass: [86] });
    partial.files['my_ops/_hopper.so'] = readFileSync(gpuLibrary({ name: '_hopper.so', sass: ['90a'] }));
    environment.install(partial);
    assertWarns(assertWorks(machine), 'arch-not-built', 'my-ops');
  });
});

test("a toolkit's stub libcuda.so ahead of the real libcuda.so.1 is never loaded", (t) => {
  const { machine } = withTorch(t);
  const stubs = condaPrefix('stub', ['cuda-driver-dev_linux-64=12.9'], { noDeps: true });
  const folder = machine.folder('usr/local/cuda/lib64/stubs');
  write(path.join(folder, 'libcuda.so'), readFileSync(path.join(stubs, 'targets/x86_64-linux/lib/stubs/libcuda.so')));
  machine.libraryPath.push(folder);
  assertSaysNothingOf(assertWorks(machine), 'stub-driver');
});

describe('files that changed', () => {
  const append = (file, text) => write(file, readFileSync(file) + text);

  test('outside the GPU packages, or inside .dist-info', (t) => {
    const { machine, environment } = withTorch(t);
    environment.install({ name: 'plain', version: '1.0', files: { 'plain/a.py': '', 'plain/b.so': 'x' } });
    append(environment.file('plain/a.py'), '# edited\n');
    rmSync(environment.file('plain/b.so'));
    append(environment.file('torch-2.8.0+cu128.dist-info/METADATA'), '\nA note.\n');
    rmSync(environment.file('torch-2.8.0+cu128.dist-info/INSTALLER'));
    assertSaysNothingOf(assertWorks(machine, '--deep'), 'broken-install');
  });

  test('a library that its makers changed after they had listed it, but not one that is exchanged later', (t) => {
    const { machine, environment } = withTorch(t);
    environment.install(extension({ sass: [86] }));
    const [library, record] = ['my_ops/_C.so', 'my_ops-0.1.0.dist-info/RECORD'].map((it) => environment.file(it));
    write(record, readFileSync(record, 'utf8').replace(/^(my_ops\/_C\.so,sha256=).*/m, `$1${'A'.repeat(43)},99`));
    assertSaysNothingOf(machine.scan(), 'broken-install');

    for (const hours of [1, -1]) {
      const time = new Date(Date.now() + hours * 3_600_000);
      utimesSync(library, time, time);
      assertOnlyError(machine.scan(), 'broken-install', 'my-ops');
    }
  });

  test('a fresh conda package is whole, whatever its RECORD says', (t) => {
    const machine = machineFor(t);
    const prefix = condaPrefix('torchvision', ['torchvision=0.24.1=cpu_py311_h6a612b1_1', 'python=3.11'], {
      noDeps: true,
    });
    const scan = machine.scan('--deep', '--env', prefix, '--gpu', 'RTX 4090', '--driver', '570.133');
    const { files } = scan.snapshot.environments[0].packages.find((it) => it.name === 'torchvision').gpu;
    assert.deepEqual(files.problems, []);
    assert.ok(files.checked > 100 && files.manifest.includes('conda-meta'), JSON.stringify(files));
    assert.ok(!scan.findings.some((it) => it.cause === 'broken-install'), explained(scan));
  });
});

describe('two packages that own one file', () => {
  const nccl = (cuda, sass) => ({
    name: `nvidia-nccl-cu${cuda}`,
    version: '2.27.7',
    files: { 'nvidia/nccl/lib/libnccl.so.2': libraryBytes('libnccl.so.2', { sass }) },
  });
  const [needed, twin] = [() => nccl(12, [75, 86]), () => nccl(13, [86, 90])];

  test('are no damage when the needed one won', (t) => {
    const { machine, environment } = withTorch(t, { requires: ['nvidia-nccl-cu12==2.27.7'] });
    environment.install(twin()).install(needed());
    assertSaysNothingOf(assertWorks(machine, '--deep'), 'broken-install');
  });

  test('are a mismatch when the other won', (t) => {
    const { machine, environment } = withTorch(t, { requires: ['nvidia-nccl-cu12==2.27.7'] });
    environment.install(needed()).install(twin());
    const [fix] = assertOnlyError(machine.scan('--quick', '--deep'), 'package-mismatch', 'nvidia-nccl-cu13').fixes;
    const commands = fix.steps.flatMap((step) => step.commands.slice(0, 1)).map((command) => command.text);
    assert.match(commands.join('\n'), /uninstall.*nvidia-nccl-cu13.*\n.*install.*nvidia-nccl-cu12==2\.27\.7/s);
  });
});
