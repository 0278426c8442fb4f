// The rungs, the tests in an environment's own Python, and the real-GPU check, all on the driver double.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';

import { condaPrefix } from '../../scripts/lib/fetch.mjs';
import { output } from '../../scripts/lib/run.mjs';
import { Environment, write } from '../support/environment.mjs';
import { GPUS, assertNoError, assertOnlyError, cudamedic, machineFor } from '../support/machine.mjs';
import { cupy, extension, torch, torchvision } from '../support/packages.mjs';
import { SLOW } from '../support/slow.mjs';

const ONE = { gpus: [GPUS.rtx3090], driver: '570.124.06' };
const SM_86 = { sass: [86] };
const IMPATIENT = { CUDAMEDIC_TIMEOUT: '2' };

function setUp(t, driver, { packages = [], variables = {} } = {}) {
  const machine = machineFor(t, driver);
  Object.assign(machine.variables, variables);
  const environment = machine.venv();
  packages.forEach((it) => environment.install(it));
  return { machine, environment, run: (command) => machine.json(command, '--env', environment.path) };
}

/** A stand-in package with more Python at the end of its `__init__.py`. */
function altered(distribution, python) {
  const file = Object.keys(distribution.files).find((name) => name.endsWith('__init__.py'));
  return { ...distribution, files: { ...distribution.files, [file]: `${distribution.files[file]}\n${python}\n` } };
}

const rungs = ({ snapshot }, gpu = 0) => snapshot.tests.filter((it) => it.gpu === gpu).map((it) => it.status);
const rung = ({ snapshot }, name) => snapshot.tests.find((it) => it.rung === name);
const packageTests = ({ snapshot }) => snapshot.environments[0].tests;
const operations = (result) => packageTests(result).map((it) => `${it.package} ${it.operation} ${it.status}`);
const outline = ({ status, code, step }) => [status, code, step];
const times = (count, status) => Array(count).fill(status);

test('the committed kernels are what their script makes of their source', SLOW, () => {
  assert.equal(output(process.execPath, ['scripts/build-kernels.mjs', '--check']), '');
});

test('every rung passes on every generation of GPU, or is skipped where it does not apply', (t) => {
  const gpus = [
    GPUS.gtx1080,
    GPUS.t4,
    GPUS.rtx4080,
    { name: 'H100', sm: 90 },
    GPUS.rtx5080,
    { name: 'Future', sm: 130 },
  ];
  const result = setUp(t, { gpus, driver: '580.95.05' }).run('test');
  assertNoError(result);
  assert.deepEqual(
    result.snapshot.tests.slice(0, 5).map((it) => it.rung),
    ['context', 'memory', 'sass', 'ptx', 'large-params'],
  );
  assert.deepEqual(rungs(result, 0), [...times(4, 'passed'), 'skipped']);
  for (const gpu of [1, 2, 3, 4]) assert.deepEqual(rungs(result, gpu), times(5, 'passed'));
  assert.deepEqual(rungs(result, 5), ['passed', 'passed', 'skipped', 'passed', 'skipped']);
});

test('a feature that the driver lacks and nothing needs is no error', (t) => {
  const result = setUp(t, { ...ONE, driver: '525.147.05' }).run('test');
  assertNoError(result);
  assert.deepEqual(rungs(result), [...times(4, 'passed'), 'failed']);
});

test('the PTX version that an installed library needs is tried', (t) => {
  const { machine, run } = setUp(t, ONE, { packages: [extension({ ptx: [75] })] });
  const tried = () => {
    const { isa, status, code } = rung(run('test'), 'ptx-version');
    return [isa, status, code];
  };
  assert.deepEqual(tried(), ['8.8', 'failed', 222]);
  machine.setDriver({ driver: '575.57.08' });
  assert.deepEqual(tried(), ['8.8', 'passed', null]);
});

for (const name of ['CUDA_FORCE_PTX_JIT', 'CUDA_DISABLE_PTX_JIT', 'CUDA_DISABLE_JIT']) {
  test(`${name} does not fail the driver's own rungs`, (t) => {
    assert.deepEqual(rungs(setUp(t, ONE, { variables: { [name]: '1' } }).run('test')), times(5, 'passed'));
  });
}

test('a GPU that CUDA_VISIBLE_DEVICES leaves out is not touched', (t) => {
  const gpus = [{ ...GPUS.rtx3090, fault: { cuDevicePrimaryCtxRetain: 'crash' } }, GPUS.rtx3090];
  const options = { variables: { CUDA_VISIBLE_DEVICES: '1' }, packages: [torch(SM_86)] };
  const result = setUp(t, { gpus }, options).run('test');
  assertNoError(result);
  assert.deepEqual([rungs(result, 0), rungs(result, 1)], [['skipped'], times(5, 'passed')]);
  assert.deepEqual(
    packageTests(result).map((it) => it.gpu),
    [1, 1, 1],
  );
});

for (const [fault, code] of [
  ['full', 2],
  ['exclusive', 46],
]) {
  test(`a GPU that is ${fault} is gpu-busy, with who holds it, and torch is not blamed`, (t) => {
    const result = setUp(t, { ...ONE, fault }, { packages: [torch(SM_86)] }).run('scan');
    assert.match(JSON.stringify(assertOnlyError(result, 'gpu-busy', null)), /ollama/);
    assert.deepEqual(outline(rung(result, 'context')), ['failed', code, 'cuDevicePrimaryCtxRetain']);
    assert.deepEqual(operations(result), ['torch null skipped']);
  });
}

for (const [what, fault, step, expected] of [
  ['computes wrongly', 'wrong', 'cuLaunchKernel', [...times(2, 'passed'), ...times(3, 'wrong-result')]],
  ['copies wrongly', { cuMemcpyDtoH: 'wrong' }, 'cuMemcpyDtoH', ['passed', 'wrong-result', ...times(3, 'skipped')]],
  [
    'crashes in a launch',
    { cuLaunchKernel: 'crash' },
    'cuLaunchKernel',
    [...times(2, 'passed'), ...times(3, 'crashed')],
  ],
  ['faults in a kernel', { cuCtxSynchronize: 719 }, 'cuCtxSynchronize', [...times(2, 'passed'), ...times(3, 'failed')]],
  [
    'hangs in a kernel',
    { cuCtxSynchronize: 'hang' },
    'cuCtxSynchronize',
    ['passed', 'passed', 'timed-out', 'skipped', 'skipped'],
  ],
]) {
  test(`a driver that ${what} is a finding, and fails the test`, (t) => {
    const result = setUp(t, { ...ONE, fault }, { variables: IMPATIENT }).run('test');
    assertOnlyError(result, 'driver-wedged', null);
    assert.deepEqual(rungs(result), expected);
    const failures = result.snapshot.tests.filter(({ status }) => !['passed', 'skipped'].includes(status));
    assert.deepEqual(new Set(failures.map((it) => it.step)), new Set([step]));
  });
}

test('one faulty GPU does not stop the tests of another', (t) => {
  const gpus = [{ ...GPUS.rtx3090, fault: { cuMemAlloc: 'crash' } }, GPUS.rtx3090];
  const result = setUp(t, { gpus }, { packages: [torch(SM_86)] }).run('test');
  assert.deepEqual(
    [rungs(result, 0), rungs(result, 1)],
    [['passed', 'crashed', ...times(3, 'skipped')], times(5, 'passed')],
  );
  assert.deepEqual(
    packageTests(result).map((it) => `${it.gpu} ${it.status}`),
    [...times(3, '0 skipped'), ...times(3, '1 passed')],
  );
});

test('`test` does not pass when no kernel was launched, even without an error to name', (t) => {
  const driver = { gpus: [{ name: 'Future', sm: 130 }], fault: { cuModuleLoadData: 221 } };
  const result = setUp(t, driver).run('test');
  assert.deepEqual([rungs(result), result.status], [['passed', 'passed', 'skipped', 'failed', 'skipped'], 1]);
  assert.equal(setUp(t, { gpus: [] }).run('test').status, 1);
});

test("the packages run in the environment's Python, tell what they mapped, and leave no trace", (t) => {
  const writesCaches = `
import os, tempfile
assert os.environ["CUDA_CACHE_DISABLE"] == "1"
for folder in (".", tempfile.gettempdir(), os.environ["TRITON_CACHE_DIR"]):
    open(os.path.join(folder, "left-over"), "w").close()
print("a banner without an end", end="", flush=True)`;
  const packages = [altered(torch(SM_86), writesCaches), torchvision(SM_86)];
  const { machine, run } = setUp(t, ONE, { packages });
  write(path.join(machine.home, 'torch.py'), 'raise SystemExit("this came from the working folder")');
  machine.folder('tmp');
  machine.folder('bin');
  const files = () => readdirSync(machine.root, { recursive: true }).sort();
  const before = files();
  const result = run('test');
  assertNoError(result);
  assert.deepEqual(operations(result), [
    'torch elementwise passed',
    'torch matmul passed',
    'torch convolution passed',
    'torchvision nms passed',
  ]);
  assert.deepEqual(packageTests(result)[0].mapped, [path.join(machine.root, 'driver/libcuda.so.570.124.06')]);
  assert.deepEqual(files(), before);
});

test('the tests run in Python 3.7', (t) => {
  const machine = machineFor(t, ONE);
  const prefix = path.join(machine.home, 'old');
  output(path.join(condaPrefix('python', ['python=3.7']), 'bin/python'), ['-m', 'venv', '--without-pip', prefix]);
  new Environment(prefix, path.join(prefix, 'lib/python3.7/site-packages')).install(torch(SM_86));
  const statuses = packageTests(machine.json('test', '--env', prefix)).map((it) => it.status);
  assert.deepEqual(statuses, times(3, 'passed'));
});

for (const [what, python, status, detail] of [
  ['segfaults', 'import ctypes; ctypes.string_at(0)', 'crashed', /SIGSEGV/],
  ['hangs', 'import time; time.sleep(1000)', 'timed-out', /no answer/],
  ['leaves quietly', 'import os; os._exit(0)', 'crashed', /status 0/],
  ['raises', 'raise ImportError("显卡 \\udcff")', 'failed', /^ImportError: 显卡/],
]) {
  test(`a torch that ${what} on import is a finding, and the rest arrives`, (t) => {
    const packages = [altered(torch(SM_86), python), torchvision(SM_86)];
    const result = setUp(t, ONE, { packages, variables: IMPATIENT }).run('scan');
    assertOnlyError(result, 'broken-install', 'torch');
    const [ofTorch, ofTorchvision] = packageTests(result);
    assert.deepEqual([outline(ofTorch), ofTorchvision.status], [[status, null, 'import torch'], 'skipped']);
    assert.match(ofTorch.detail, detail);
    assert.deepEqual(rungs(result), times(5, 'passed'));
  });
}

test('an import that is slow but moving is no hang', (t) => {
  const slow =
    'import time\nfor name in "bisect cmd colorsys getopt netrc quopri sched this".split(): time.sleep(1); __import__(name)';
  const result = setUp(t, ONE, { packages: [altered(torch(SM_86), slow)], variables: IMPATIENT }).run('test');
  assert.equal(packageTests(result)[0].status, 'passed');
});

for (const [what, python, expected] of [
  ['wrong numbers', 'Tensor.__matmul__ = lambda a, b: a', ['passed', 'wrong-result', 'passed']],
  [
    'NaN',
    'Tensor.__mul__ = lambda a, b: Tensor([float("nan")] * len(a.values), 0)',
    ['wrong-result', 'passed', 'passed'],
  ],
  ['no numbers', 'Tensor.tolist = lambda tensor: []', times(3, 'wrong-result')],
  ['a fall-back to the CPU', 'Tensor.is_cuda = False', times(3, 'failed')],
  ['a function that this version lacks', 'del conv2d', ['passed', 'passed', 'skipped']],
]) {
  test(`an operation does not pass with ${what}`, (t) => {
    const result = setUp(t, ONE, { packages: [altered(torch(SM_86), python)] }).run('test');
    assert.deepEqual(
      packageTests(result).map((it) => it.status),
      expected,
    );
  });
}

test("a failure keeps the exception's words and its CUDA error, and other packages are still tested", (t) => {
  const packages = [torch({ sass: [75] }), altered(cupy(SM_86), 'ctypes = SimpleNamespace(CDLL=str)')];
  const results = packageTests(setUp(t, ONE, { packages }).run('test'));
  assert.deepEqual(outline(results[0]), ['failed', 209, 'elementwise']);
  assert.match(results[0].detail, /^RuntimeError: CUDA error: no kernel image is available/);
  assert.deepEqual([results.at(-1).package, results.at(-1).status], ['cupy-cuda12x', 'passed']);
});

test('no Python is started for a CPU build, or when the driver hangs', (t) => {
  const cpu = torch(SM_86);
  cpu.files = { 'torch/__init__.py': '', 'torch/version.py': "__version__ = '2.8.0+cpu'\ncuda = None\n" };
  assert.deepEqual(operations(setUp(t, ONE, { packages: [{ ...cpu, version: '2.8.0+cpu' }] }).run('test')), []);
  const hung = setUp(t, { ...ONE, fault: 'hang' }, { packages: [torch(SM_86)], variables: IMPATIENT });
  assert.deepEqual(operations(hung.run('test')), ['torch null skipped']);
});

/** The state and the parent of a process; nothing once it is gone. */
function stat(pid) {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
  } catch {
    return [];
  }
}

function descendants(pid) {
  const children = readdirSync('/proc').filter((name) => /^\d+$/.test(name) && stat(name)[1] === String(pid));
  return children.flatMap((child) => [child, ...descendants(child)]);
}

async function until(condition, what) {
  for (let tries = 0; !condition(); tries++) {
    assert.ok(tries < 1200, `gave up waiting until ${what}`);
    await setTimeout(100);
  }
}

async function assertNoneOutlives(t, { machine, environment }, isStuck, signal) {
  const parent = spawn(cudamedic, ['test', '--env', environment.path], { env: machine.env, stdio: 'ignore' });
  t.after(() => parent.kill('SIGKILL'));
  await until(() => isStuck(parent.pid), 'the children are stuck');
  const children = descendants(parent.pid);
  assert.ok(children.length >= 2);
  parent.kill(signal);
  await until(() => children.every((pid) => [undefined, 'Z'].includes(stat(pid)[0])), 'every child has ended');
}

for (const signal of ['SIGKILL', 'SIGINT']) {
  test(`a child that hangs in the driver does not outlive ${signal}`, async (t) => {
    const stuck = setUp(t, { ...ONE, fault: 'hang' }, { variables: { CUDAMEDIC_TIMEOUT: '1000' } });
    await assertNoneOutlives(t, stuck, (pid) => descendants(pid).length >= 4, signal);
  });

  test(`nor does a process that Python started outlive ${signal}`, async (t) => {
    const python = `
import os, subprocess, sys, time
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(1000)"])
open(os.path.expanduser("~/started"), "w").close()
time.sleep(1000)`;
    const stuck = setUp(t, ONE, { packages: [altered(torch(SM_86), python)] });
    await assertNoneOutlives(t, stuck, () => existsSync(path.join(stuck.machine.home, 'started')), signal);
  });
}

const fates = ({ gpu_check }) => gpu_check.containers.map((it) => `${it.predicted} ${it.observed} ${it.agrees}`).sort();

test('gpu-check holds each prediction against the driver', (t) => {
  const packages = [torch(SM_86), extension({ name: 'a', sass: [75] }), extension({ name: 'b', ptx: [75] })];
  const { machine, run } = setUp(t, ONE, { packages });
  const result = run('gpu-check');
  assert.deepEqual(fates(result), ['native native true', 'no-code no-code true', 'ptx-too-new ptx-too-new true']);
  assert.equal(result.status, 0);
  machine.setDriver({ driver: '575.57.08' });
  assert.ok(fates(run('gpu-check')).includes('jit jit true'));
});

test('gpu-check fails when the driver does otherwise', (t) => {
  const { machine, environment, run } = setUp(t, ONE, { packages: [extension({ ptx: [75] })] });
  // A driver whose compiler knows more than its CUDA version promises.
  const settings = path.join(machine.root, 'driver/double.conf');
  write(settings, readFileSync(settings, 'utf8').replace('12080 8 7', '12080 8 8'));
  assert.deepEqual(fates(run('gpu-check')), ['ptx-too-new jit false']);
  const { status, stdout } = machine.run(['gpu-check', '--env', environment.path]);
  assert.match(stdout, /did not do as cudamedic predicts/);
  assert.equal(status, 1);
});

test('gpu-check without a GPU says so and fails', (t) => {
  const { machine, environment } = setUp(t, { gpus: [] });
  const { status, stdout } = machine.run(['gpu-check', '--env', environment.path]);
  assert.match(stdout, /needs a working NVIDIA GPU/);
  assert.equal(status, 1);
});
