// One `fix` gives a framework beside torch a build that runs, with all of its libraries.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';

import { allOfNvidia, jax, llama, nvidia, onnxruntime, stranger } from '../support/frameworks.mjs';
import { BYSTANDERS, plain, torchFamily, torchStack } from '../support/index.mjs';
import { GPUS, assertNoError, assertOnlyError } from '../support/machine.mjs';
import { assertStatus, benchFor } from '../support/repairs.mjs';
import { variants } from '../support/slow.mjs';

/** A bench whose driver goes up to CUDA 12.8, and whose index has NVIDIA's wheels and these. */
function benchWith(t, published, options) {
  const bench = benchFor(t, { gpu: GPUS.rtx4080, ...options });
  bench.index.publish([...allOfNvidia(12), ...allOfNvidia(13), ...published]);
  return bench;
}

/** As a launcher with no shell and no variables would. */
function imports({ environment }, module) {
  return spawnSync(environment.python, ['-B', '-c', `import ${module}`], { env: {} }).status === 0;
}

/** Asserts that the scan's first fix ends its one error, and returns the finding and the versions that changed. */
function cure(bench, cause, culprit) {
  const [scan, before] = [bench.scan(), bench.environment.versions()];
  assertOnlyError(scan, cause, culprit);

  const fixed = bench.fix('--yes', '--json');

  assertStatus(fixed, 0);
  const { plans, plan } = JSON.parse(fixed.stdout);
  assert.equal(plans[plan - 1].id, scan.findings[0].fixes[0].id);
  assertNoError(bench.scan());
  assert.doesNotMatch(readdirSync(bench.machine.home).join(), /bashrc|profile/);
  const after = bench.environment.versions();
  const changed = Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
  return { finding: scan.findings[0], changes: Object.fromEntries(changed.map((name) => [name, after[name] ?? null])) };
}

const versionsOf = (packages) => Object.fromEntries(packages.map(({ name, version }) => [name, version]));
const removed = (packages) => Object.fromEntries(packages.map(({ name }) => [name, null]));
const PRELOAD = { 'cudamedic-preload': '1' };

for (const installer of variants('uv', 'pip')) {
  test(`${installer}: a twin over a build for another CUDA is one repair, in which torch and numpy stay`, (t) => {
    const user = plain('face-finder', '1.0', ['onnxruntime']);
    const published = [onnxruntime('1.23.2', 12), onnxruntime('1.32.0', 13)];
    const bench = benchWith(t, published, { installer, packages: [...torchStack('cu128'), published[1]] });
    bench.environment.add([onnxruntime('1.32.0'), user]);
    const before = bench.files();

    const { finding, changes } = cure(bench, 'package-mismatch', 'onnxruntime');

    assert.match(finding.evidence.join(' '), /onnxruntime is required by face-finder/);
    const libraries = versionsOf(allOfNvidia(12));
    assert.deepEqual(changes, { onnxruntime: null, 'onnxruntime-gpu': '1.23.2', ...libraries, ...PRELOAD });
    assert.ok(imports(bench, 'onnxruntime'));
    bench.assertUndoes(before);
  });

  test(`${installer}: llama-cpp-python keeps its version, and gets its makers' build`, (t) => {
    const bench = benchWith(t, [], { installer, packages: [...BYSTANDERS, llama('0.3.16')] });
    bench.index.publish([llama('0.3.16', 12), llama('0.3.30', 12)], { variant: 'cu124' });
    bench.machine.variables.CUDAMEDIC_LLAMA_CPP_INDEX = `${bench.index.url}/whl`;

    const { changes } = cure(bench, 'cpu-only-build', 'llama-cpp-python');

    assert.deepEqual(changes, { ...versionsOf([nvidia('cuda-runtime', 12), nvidia('cublas', 12)]), ...PRELOAD });
    bench.environment.output(
      bench.environment.python,
      '-c',
      'import ctypes, llama_cpp; ctypes.CDLL("libggml-cuda.so")',
    );
  });
}

test("llama-cpp-python takes another version where its makers' index lacks this one", (t) => {
  const bench = benchWith(t, [], { packages: [...BYSTANDERS, llama('0.3.38')] });
  bench.index.publish([llama('0.3.30', 12)], { variant: 'cu124' });
  bench.machine.variables.CUDAMEDIC_LLAMA_CPP_INDEX = `${bench.index.url}/whl`;
  assert.equal(cure(bench, 'cpu-only-build', 'llama-cpp-python').changes['llama-cpp-python'], '0.3.30');
});

test('a twin goes, and the files that it overwrote come back in the same version', (t) => {
  const published = [onnxruntime('1.23.2', 12), onnxruntime('1.26.0', 12)];
  const bench = benchWith(t, published, { packages: [...BYSTANDERS, ...allOfNvidia(12), published[0]] });
  bench.environment.add([onnxruntime('1.32.0')]);

  assert.deepEqual(cure(bench, 'package-mismatch', 'onnxruntime').changes, { onnxruntime: null, ...PRELOAD });

  bench.environment.output(bench.environment.python, '-c', 'import ctypes, onnxruntime; ctypes.CDLL("libcudnn.so.9")');
});

test('JAX for a CUDA that has dropped the GPU moves, and leaves no library of that CUDA behind', (t) => {
  const published = [...jax('0.10.2', 12), ...jax('0.12.1', 12), nvidia('cudnn', 12, '9.29.0')];
  const packages = [...jax('0.10.2', 13), ...allOfNvidia(13)];
  const bench = benchWith(t, published, { gpu: GPUS.gtx1080, packages });
  const before = bench.files();

  const { changes } = cure(bench, 'gpu-too-old', 'jax-cuda13-plugin');

  const plugins = { 'jax-cuda13-plugin': null, 'jax-cuda12-plugin': '0.10.2' };
  assert.deepEqual(changes, { ...plugins, ...removed(allOfNvidia(13)), ...versionsOf(allOfNvidia(12)) });
  bench.assertUndoes(before);
});

test('an unknown package gets all of its libraries at once, by the repair or by its steps', (t) => {
  const wheels = ['cuda-runtime', 'cublas', 'cudnn'];
  const bench = benchWith(t, [], { packages: [...BYSTANDERS, stranger('1.0', { wheels })] });
  const before = bench.files();
  assert.ok(!imports(bench, 'swift_kernels'));

  const { finding, changes } = cure(bench, 'library-missing', 'swift-kernels');

  assert.match(finding.summary, /libcudart\.so\.12, libcublas\.so\.12, libcudnn\.so\.9/);
  assert.deepEqual(changes, { ...versionsOf(wheels.map((wheel) => nvidia(wheel, 12))), ...PRELOAD });
  assert.ok(imports(bench, 'swift_kernels'));

  bench.assertUndoes(before);
  const commands = finding.fixes[0].steps.flatMap((step) => step.commands).map(({ text }) => text);
  const script = [...commands, `${bench.environment.python} -c 'import swift_kernels'`].join('\n');
  bench.environment.output('/bin/bash', '-ec', script);
});

test('an unknown package without code for the GPU gets a later version, unless that has none either', (t) => {
  const [old, later] = ['1.0', '1.1'].map((version) => stranger(version, { sass: [61] }));
  const bench = benchWith(t, [old, later], { packages: [...BYSTANDERS, old] });
  bench.assertStops(['--yes'], 1, /swift-kernels 1\.1 holds no code/);

  bench.index.publish([stranger('2.0')]);
  assert.deepEqual(cure(bench, 'arch-not-built', 'swift-kernels').changes, { 'swift-kernels': '2.0' });
});

test("a release near the installed one is found, where the installer's own choice would not run", (t) => {
  const unfit = ['0.9', '1.0', '1.1', '3.0'].map((version) => stranger(version, { sass: [61] }));
  const bench = benchWith(t, unfit, { packages: [...BYSTANDERS, unfit[1]] });
  assert.match(bench.preview().preview.cautions.join(), /up to 4 releases near/);
  bench.assertStops(['--yes'], 1, /swift-kernels 3\.0 holds no code.*ruled out too: 1\.1\./);

  bench.index.publish([stranger('1.3')]);
  const before = bench.files();
  assert.deepEqual(cure(bench, 'arch-not-built', 'swift-kernels').changes, { 'swift-kernels': '1.3' });
  assert.deepEqual(bench.states(), ['done']);
  bench.assertUndoes(before);
});

test('packages that are named for one CUDA move together, and keep their versions', (t) => {
  const family = (cuda, version) => [
    { ...stranger(version, { cuda, wheels: ['cuda-runtime'] }), name: `swift-kernels-cu${cuda}` },
    { ...plain(`swift-cu${cuda}`, version), requires: [`swift-kernels-cu${cuda}==${version}`] },
  ];
  const published = [...family(12, '1.0'), ...family(12, '2.0')];
  const bench = benchWith(t, published, {
    packages: [...BYSTANDERS, ...family(13, '1.0'), nvidia('cublas', 13)],
  });

  assertStatus(bench.fix('--yes', '--accept-losses'), 0);

  const named = Object.entries(bench.environment.versions()).filter(([name]) => /^(swift|nvidia)/.test(name));
  const expected = { 'nvidia-cuda-runtime-cu12': '12.0.1', 'swift-cu12': '1.0', 'swift-kernels-cu12': '1.0' };
  assert.deepEqual(Object.fromEntries(named), expected);
  assert.ok(imports(bench, 'swift_kernels'));
});

test('the frameworks for a CUDA that the driver lacks move with torch, in one repair', (t) => {
  const [torch] = torchFamily('cu128');
  torch.version = '2.9.1+cu130';
  torch.files['torch/version.py'] = "__version__ = '2.9.1+cu130'\ncuda = '13.0'\nhip = None\n";
  const packages = [...BYSTANDERS, torch, onnxruntime('1.32.0', 13), ...jax('0.10.2', 13), ...allOfNvidia(13)];
  const bench = benchWith(t, [onnxruntime('1.23.2', 12), ...jax('0.10.2', 12)], { packages });
  bench.index.publish(torchFamily('cu128', { release: '2.9.1' }).slice(0, 1), { variant: 'cu128' });

  const { changes } = cure(bench, 'driver-too-old', 'torch');

  const builds = [changes.torch, changes['onnxruntime-gpu'], changes['jax-cuda12-plugin']];
  assert.deepEqual(builds, ['2.9.1+cu128', '1.23.2', '0.10.2']);
  assert.equal(changes['nvidia-cudnn-cu13'], null);
  assert.ok(imports(bench, 'onnxruntime'));
});
