// Real pip and uv repair real environments: nothing else changes, and an undo restores every byte.

import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync, statSync, truncateSync } from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';

import { flipByte, write } from '../support/environment.mjs';
import { BYSTANDERS, PIP, plain, torchFamily, torchStack } from '../support/index.mjs';
import { GPUS, assertNoError, assertOnlyError } from '../support/machine.mjs';
import { plainLibrary } from '../support/nvcc.mjs';
import { libraryBytes } from '../support/packages.mjs';
import { TORCH_FILES, assertStatus, benchFor } from '../support/repairs.mjs';
import { SLOW } from '../support/slow.mjs';
import { assertSameTree, changedPaths } from '../support/tree.mjs';

const NVJPEG = 'nvidia-nvjpeg-cu12==12.4.0.76';
const CU128 = { torch: '2.8.0+cu128', torchvision: '0.23.0+cu128', 'nvidia-nvtx-cu12': '12.8.90' };

/** Repairs the one error, and asserts that only the paths `touched` and the versions `moved` changed. */
function assertRepairs(bench, [cause, culprit], { touched, moved = {} }) {
  const { environment } = bench;
  const [before, versions] = [bench.files(), environment.versions()];
  assertOnlyError(bench.scan(), cause, culprit);

  assertStatus(bench.fix('--yes'), 0);

  assertNoError(bench.scan());
  assertSameTree(bench.files(), before, { except: touched, message: 'the repair changed other files' });
  const expected = Object.entries({ ...versions, ...moved }).filter(([, version]) => version);
  assert.deepEqual(environment.versions(), Object.fromEntries(expected));
  environment.pip('check');
  assert.deepEqual(bench.states(), ['done']);
  return before;
}

for (const installer of ['pip', 'uv']) {
  describe(`with ${installer}`, () => {
    test('a damaged library is replaced, in a folder with spaces and Chinese', (t) => {
      const bench = benchFor(t, {
        installer,
        gpu: GPUS.a100,
        folder: "Ann's 模型/my env",
        packages: [NVJPEG, ...BYSTANDERS],
      });
      bench.index.publish([NVJPEG]);
      const library = bench.environment.file('nvidia/nvjpeg/lib/libnvjpeg.so.12');
      const whole = readFileSync(library);
      // In place, so that the copy in uv's cache is damaged too.
      truncateSync(library, 4096);

      const before = assertRepairs(bench, ['broken-install', 'nvidia-nvjpeg-cu12'], { touched: /nvidia/ });

      assert.ok(readFileSync(library).equals(whole));
      bench.assertUndoes(before);
      assert.equal(statSync(library).size, 4096);
    });

    test('a CPU build makes way for one that passes the kernel tests', (t) => {
      const bench = benchFor(t, { installer, double: true, packages: torchStack('cpu') });
      const { environment } = bench;

      const before = assertRepairs(bench, ['cpu-only-build', 'torch'], { touched: TORCH_FILES, moved: CU128 });

      assert.equal(bench.repairs()[0].outcome, 'fixed');
      assert.equal(environment.output(path.join(environment.path, 'bin/torchrun')), '1');
      assert.ok(!existsSync(environment.file('torch/cpu')), 'Python would still import an empty folder');
      bench.assertUndoes(before);
      assertOnlyError(bench.scan(), 'cpu-only-build', 'torch');
    });

    test("a build without this GPU moves, with torchvision and NVIDIA's packages", (t) => {
      const bench = benchFor(t, { installer, packages: torchStack('cu126') });
      bench.assertUndoes(assertRepairs(bench, ['gpu-too-new', 'torch'], { touched: TORCH_FILES, moved: CU128 }));
    });

    test('a mismatched companion is matched, and torch stays', (t) => {
      const [, older] = torchFamily('cu128', { release: '2.7.1' });
      const bench = benchFor(t, { installer, packages: [...torchStack('cu128').slice(0, -1), older] });
      const change = { touched: /site-packages\/torchvision/, moved: { torchvision: '0.23.0+cu128' } };
      bench.assertUndoes(assertRepairs(bench, ['package-mismatch', 'torchvision'], change));
    });

    test('the installer can remove every file of a repair, in a folder with spaces', (t) => {
      const bench = benchFor(t, { installer, folder: '我的 app/venv', packages: BYSTANDERS });
      const { environment } = bench;
      const bare = bench.files();
      environment.add(torchFamily('cpu'));
      assertStatus(bench.fix('--yes'), 0);
      assert.equal(environment.output(path.join(environment.path, 'bin/torchrun')), '1');

      environment.pip('uninstall', ...(installer === 'pip' ? ['--yes'] : []), ...Object.keys(CU128));

      assertSameTree(bench.files(), bare);
    });
  });
}

test('an old pip serves when the index has no newer one, and is not changed', SLOW, (t) => {
  const bench = benchFor(t, { installer: 'pip', pip: PIP.old, packages: torchStack('cpu') });
  bench.assertUndoes(assertRepairs(bench, ['cpu-only-build', 'torch'], { touched: TORCH_FILES, moved: CU128 }));
});

test('an old pip stays although a newer one is borrowed', SLOW, (t) => {
  const bench = benchFor(t, { installer: 'pip', pip: PIP.old, packages: torchStack('cpu') });
  bench.index.publish([PIP.new]);
  bench.assertUndoes(assertRepairs(bench, ['cpu-only-build', 'torch'], { touched: TORCH_FILES, moved: CU128 }));
});

test('a venv with neither pip nor uv is repaired, and gets no pip', SLOW, (t) => {
  const bench = benchFor(t, { installer: 'pip', packages: torchStack('cpu') });
  bench.index.publish([PIP.new]);
  bench.environment.pip('uninstall', '--yes', 'pip');
  const before = bench.files();

  assertStatus(bench.fix('--yes'), 0);

  assertNoError(bench.scan());
  assertSameTree(bench.files(), before, { except: TORCH_FILES });
  bench.assertUndoes(before);
});

test('an old GPU gets the older build, from a mirror without metadata files that a flag names', (t) => {
  const bench = benchFor(t, { gpu: GPUS.gtx1080, double: true, packages: torchStack('cu128') });
  bench.index.publish(torchFamily('cu126'), { variant: 'cu126', metadata: false });
  bench.machine.variables.CUDAMEDIC_TORCH_INDEX = `${bench.index.url}/absent`;
  const before = bench.files();

  assertStatus(bench.fix('--yes', '--torch-index', `${bench.index.url}/whl/`), 0);

  assert.equal(bench.environment.versions().torch, '2.8.0+cu126');
  bench.assertUndoes(before);
});

test("pip's own settings file names the index", (t) => {
  const bench = benchFor(t, { installer: 'pip', gpu: GPUS.a100, packages: [NVJPEG] });
  const { machine, environment, index } = bench;
  index.publish([NVJPEG]);
  write(path.join(environment.path, 'pip.conf'), `[global]\nindex-url = ${machine.variables.PIP_INDEX_URL}\n`);
  delete machine.variables.PIP_INDEX_URL;
  flipByte(environment.file('nvidia/nvjpeg/lib/libnvjpeg.so.12'), 300_000);

  assertStatus(bench.fix('--yes'), 0);

  assert.ok(index.requests().some((request) => /^GET .*nvjpeg.*\.whl$/.test(request)));
});

test('a twin is removed, and the files that it overwrote come back', (t) => {
  const library = 'onnxruntime/capi/onnxruntime_pybind11_state.so';
  const core = (kind) => readFileSync(plainLibrary({ name: path.basename(library), exports: [kind] }));
  const shared = (kind) => ({ 'onnxruntime/__init__.py': `kind = '${kind}'\n`, [library]: core(kind) });
  const gpuFiles = { 'onnxruntime/capi/libonnxruntime_providers_cuda.so': libraryBytes('_C.so', { sass: [86, 120] }) };
  const gpu = { name: 'onnxruntime-gpu', version: '1.22.0', files: { ...shared('gpu'), ...gpuFiles } };
  const cpu = { name: 'onnxruntime', version: '1.22.0', files: shared('cpu') };
  const bench = benchFor(t, { packages: [gpu, ...BYSTANDERS] });
  bench.index.publish([gpu, cpu]);
  bench.environment.add([cpu]);

  const change = { touched: /onnxruntime/, moved: { onnxruntime: undefined } };
  const before = assertRepairs(bench, ['package-mismatch', 'onnxruntime'], change);

  assert.equal(readFileSync(bench.environment.file('onnxruntime/__init__.py'), 'utf8'), "kind = 'gpu'\n");
  bench.assertUndoes(before);
});

test("a library that another CUDA's wheel has overwritten comes back with the torch that needs it", (t) => {
  const nccl = (major) => {
    const library = libraryBytes('libnccl.so.2', { sass: major === 12 ? [86, 120] : [120] });
    return { name: `nvidia-nccl-cu${major}`, version: '2.27.3', files: { 'nvidia/nccl/lib/libnccl.so.2': library } };
  };
  const bench = benchFor(t, { packages: [...torchStack('cpu'), nccl(12)] });
  bench.index.publish([nccl(12)]);
  bench.environment.add([nccl(13)]);
  const before = bench.files();

  assertStatus(bench.fix('--yes'), 0);

  const [[name, library]] = Object.entries(nccl(12).files);
  assert.ok(readFileSync(bench.environment.file(name)).equals(library));
  bench.assertUndoes(before);
});

test("the user's own file in a package's folder, and another package's, stay", (t) => {
  const neighbour = { ...plain('nvidia-ml-py', '12.0'), files: { 'nvidia/__init__.py': '', 'nvidia/ml.py': '' } };
  const bench = benchFor(t, { packages: [...torchStack('cu126'), neighbour] });
  write(bench.environment.file('torch/my notes.txt'), 'mine');
  const before = bench.files();

  assertStatus(bench.fix('--yes'), 0);

  const changed = changedPaths(bench.files(), before);
  assert.deepEqual(
    changed.filter((file) => /my notes|nvidia\/(ml|__init__)\.py$|nvidia_ml/.test(file)),
    [],
  );
  bench.assertUndoes(before);
});

test('a healthy environment has nothing to fix, and no journal', (t) => {
  const bench = benchFor(t, { packages: torchStack('cu128') });
  bench.assertStops(['--yes'], 0);
  assert.deepEqual([bench.repairs(), bench.index.requests()], [[], []]);
});

test('what an interrupted pip left behind is cleared', (t) => {
  const bench = benchFor(t, { packages: torchStack('cu128') });
  write(bench.environment.file('~orch/lib/libtorch_cuda.so'), 'old');
  write(bench.environment.file('~orch-2.7.1.dist-info/METADATA'), 'Name: torch\n');
  const before = bench.files();

  assertStatus(bench.fix('--yes', '--warnings'), 0);

  assert.deepEqual(
    readdirSync(bench.environment.site).filter((name) => name.startsWith('~')),
    [],
  );
  bench.assertUndoes(before);
});

for (const [installer, variables] of [
  ['pip', { PIP_USER: '1', PIP_UPGRADE: '1', PIP_QUIET: '2', PIP_TARGET: 'elsewhere', PIP_ROOT: 'elsewhere' }],
  ['uv', { UV_SYSTEM_PYTHON: '1', UV_LINK_MODE: 'symlink', UV_COMPILE_BYTECODE: '1', FORCE_COLOR: '1' }],
]) {
  test(`${Object.keys(variables).join(', ')} do not divert a repair`, (t) => {
    const bench = benchFor(t, { installer, packages: torchStack('cpu') });
    const { environment, machine } = bench;
    const [before, versions] = [bench.files(), environment.versions()];

    assertStatus(bench.run(['fix', ...bench.target, '--yes'], { env: variables }), 0);

    assert.deepEqual(environment.versions(), { ...versions, ...CU128 });
    assertSameTree(bench.files(), before, { except: TORCH_FILES });
    assert.deepEqual(
      readdirSync(machine.home).filter((name) => name !== '.cache'),
      ['project'],
    );
  });
}
