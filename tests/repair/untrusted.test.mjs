// Metadata, pastes and reports are data: none of their text is run or becomes an option, and a dry run changes nothing.

import assert from 'node:assert/strict';
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';

import { flipByte, write } from '../support/environment.mjs';
import { plain, realVenv, torchFamily, torchStack } from '../support/index.mjs';
import { assertNoError } from '../support/machine.mjs';
import { libraryBytes } from '../support/packages.mjs';
import { TORCH_FILES, assertStatus, benchFor } from '../support/repairs.mjs';
import { variants } from '../support/slow.mjs';
import { assertSameTree, tree } from '../support/tree.mjs';

/** Texts that would make a file in `outside`, or ask the index for `/trap`, if a shell or an installer obeyed them. */
function traps(bench) {
  const outside = bench.machine.folder('outside');
  write(path.join(outside, 'precious.txt'), 'precious');
  const untouched = tree(outside);
  const [ran, url] = [path.join(outside, 'ran'), `${bench.index.url}/trap`];
  return {
    outside,
    texts: [
      `--log=${ran}`,
      `--index-url=${url}`,
      `-r${url}`,
      `x @ ${url}/x-1-py3-none-any.whl`,
      `1.0 --find-links ${url}`,
      `1.0\r--find-links=${url}`,
      `1.0; echo >${ran}`,
      `$(echo >${ran})\`echo >${ran}\`'$(echo >${ran})'`,
    ],
    assertUnsprung() {
      assertSameTree(tree(outside), untouched, { message: 'files outside the environment changed' });
      assert.deepEqual(
        bench.index.requests().filter((request) => request.includes('trap')),
        [],
      );
    },
  };
}

function setField(environment, info, field, value) {
  const file = environment.file(`${info}.dist-info/METADATA`);
  write(
    file,
    readFileSync(file, 'utf8').replace(new RegExp(`^${field}: .*$`, 'm'), () => `${field}: ${value}`),
  );
}

/** The preview's script for bash, if it has one. */
function bashScript(bench) {
  const { stdout } = bench.fix('--dry-run', '--json');
  return JSON.parse(stdout || '{}').preview?.scripts.find(({ shell }) => shell === 'bash')?.text;
}

for (const installer of variants('uv', 'pip')) {
  describe(`with ${installer}`, () => {
    test('the names, versions and requirements of other packages have no effect', (t) => {
      const bench = benchFor(t, { installer, packages: torchStack('cpu') });
      const { texts, assertUnsprung } = traps(bench);
      for (const [i, text] of texts.entries()) {
        bench.environment.install(plain(`named${i}`, '1.0')).install(plain(`numbered${i}`, '1.0'));
        bench.environment.install(plain(`needy${i}`, '1.0', [text, `filelock ${text}`]));
        setField(bench.environment, `named${i}-1.0`, 'Name', text);
        setField(bench.environment, `numbered${i}-1.0`, 'Version', text);
      }
      const before = bench.files();

      assertStatus(bench.fix('--yes'), 0);

      assertUnsprung();
      assertSameTree(bench.files(), before, { except: TORCH_FILES });
      bench.assertUndoes(before);
    });

    test('a dry run changes nothing', (t) => {
      const bench = benchFor(t, { installer, double: true, packages: torchStack('cpu') });
      const everything = () => tree(bench.machine.root);
      const before = everything();

      assertStatus(bench.fix('--dry-run'), 1, /2\.8\.0\+cpu.*2\.8\.0\+cu128/);
      assertStatus(bench.fix('--dry-run', '--yes', '--accept-losses', '--json'), 1, /nvidia-nvtx-cu12/);

      assertSameTree(everything(), before);
    });

    test("the preview's script makes the same fix, whatever the folder is called", (t) => {
      const folder = "Ann's $(>ran) `>ran` 模型 & !x/venv";
      const bench = benchFor(t, { installer, folder, packages: torchStack('cu126') });
      const [before, versions] = [bench.files(), bench.environment.versions()];

      bench.environment.output('/bin/bash', '-c', bashScript(bench));

      assertNoError(bench.scan());
      const moved = { torch: '2.8.0+cu128', torchvision: '0.23.0+cu128', 'nvidia-nvtx-cu12': '12.8.90' };
      assert.deepEqual(bench.environment.versions(), { ...versions, ...moved });
      assertSameTree(bench.files(), before, { except: TORCH_FILES });
      assert.ok(!existsSync(path.join(bench.machine.home, 'ran')));
    });
  });
}

test('the name and version of the damaged package itself have no effect', (t) => {
  const bench = benchFor(t, { installer: 'pip' });
  const { environment } = bench;
  const { texts, assertUnsprung } = traps(bench);
  const files = { 'ops/_C.so': libraryBytes('_C.so', { sass: [86, 120] }) };
  for (const field of ['Name', 'Version']) {
    for (const text of texts) {
      environment.install({ name: 'ops', version: '1.0', files });
      setField(environment, 'ops-1.0', field, text);
      flipByte(environment.file('ops/_C.so'), 1000);
      bench.assertStops(['--yes', '--accept-losses'], 1);
    }
  }
  assertUnsprung();
});

test("a RECORD cannot reach outside the environment, nor the environment's own Python", (t) => {
  const bench = benchFor(t, { packages: torchStack('cpu') });
  const { environment } = bench;
  const { outside, assertUnsprung } = traps(bench);
  const precious = path.join(outside, 'precious.txt');
  symlinkSync(outside, environment.file('torch/door'));
  symlinkSync(precious, environment.file('torch/link.txt'));
  const lines = [precious, path.relative(environment.site, precious), 'torch/door/precious.txt', 'torch/link.txt'];
  const own = ['.', '..', 'numpy', 'numpy/__init__.py', '../../../bin', '../../../bin/python', '../../../pyvenv.cfg'];
  appendFileSync(
    environment.file('torch-2.8.0+cpu.dist-info/RECORD'),
    [...lines, ...own].map((it) => `${it},,\n`).join(''),
  );
  const before = bench.files();

  assertStatus(bench.fix('--yes'), 0);

  assertUnsprung();
  assertSameTree(bench.files(), before, { except: TORCH_FILES });
  bench.assertUndoes(before);
  assertUnsprung();
});

test("a package's folder that is a link to somewhere else is not written through", (t) => {
  const bench = benchFor(t, { packages: torchStack('cpu') });
  const shared = path.join(bench.machine.folder('shared'), 'torch');
  renameSync(bench.environment.file('torch'), shared);
  symlinkSync(shared, bench.environment.file('torch'));
  const [before, elsewhere] = [bench.files(), tree(shared)];

  const { status } = bench.fix('--yes');

  assertSameTree(tree(shared), elsewhere);
  if (status === 0) assertStatus(bench.undo('--yes'), 0);
  assertSameTree(bench.files(), before);
});

test("a download cannot replace another package's files", (t) => {
  const bench = benchFor(t, { packages: torchStack('cpu') });
  const [torch] = torchFamily('cu128');
  bench.index.publish([{ ...torch, files: { ...torch.files, 'numpy/__init__.py': 'replaced' } }], { variant: 'cu128' });
  const before = bench.files();

  const { status } = bench.fix('--yes');

  if (status === 0) assertStatus(bench.undo('--yes'), 0);
  assertSameTree(bench.files(), before);
});

test("conda's records give the installer no option, and name no file outside", (t) => {
  const bench = benchFor(t);
  const { machine } = bench;
  const environment = { path: machine.folder('envs/work') };
  bench.environment = environment;
  const { outside, texts, assertUnsprung } = traps(bench);
  const log = path.join(machine.root, 'arguments.log');
  write(path.join(machine.folder('bin'), 'micromamba'), `#!/bin/sh\nprintf '%s\\n' "$@" >>${log}\nexit 1\n`, 0o755);
  const library = write(path.join(environment.path, 'lib/libnvjpeg.so.12'), libraryBytes('_C.so', { sass: [86, 120] }));
  const listed = [path.relative(environment.path, library), path.relative(environment.path, `${outside}/precious.txt`)];
  const record = {
    name: 'libnvjpeg',
    version: '12.3.5.92',
    build: 'h0_0',
    channel: 'conda-forge',
    url: `${bench.index.url}/conda-forge/linux-64/libnvjpeg-12.3.5.92-h0_0.conda`,
    files: listed,
    paths_data: {
      paths: listed.map((_path) => ({ _path, path_type: 'hardlink', sha256: '0'.repeat(64), size_in_bytes: 1 })),
    },
  };
  write(path.join(environment.path, 'conda-meta/history'));
  const attempt = (changes) => {
    write(
      path.join(environment.path, 'conda-meta/libnvjpeg-12.3.5.92-h0_0.json'),
      JSON.stringify({ ...record, ...changes }),
    );
    bench.assertStops(['--yes', '--accept-losses'], 1);
  };

  attempt({});
  assert.match(readFileSync(log, 'utf8'), /--download-only/);
  for (const text of texts) {
    attempt({ url: text, channel: text });
    attempt({ build: text });
  }

  assertUnsprung();
  assert.doesNotMatch(readFileSync(log, 'utf8'), /trap|outside/);
});

test('a pasted error chooses no package, index or environment', (t) => {
  const bench = benchFor(t, { packages: torchStack('cpu') });
  const { texts, assertUnsprung } = traps(bench);
  const other = realVenv(bench.machine, { folder: 'other/.venv', installer: 'uv', packages: torchStack('cpu') });
  const paste = [
    ...texts.flatMap((text) => [`torch==${text}`, `PyTorch version: ${text}`, `pip install torch ${text}`]),
    'Traceback (most recent call last):',
    `  File "${other.file('torch/cuda/__init__.py')}", line 403, in _lazy_init`,
    'AssertionError: Torch not compiled with CUDA enabled',
  ];
  const error = write(path.join(bench.machine.root, 'error.txt'), paste.join('\n'));
  const [before, others] = [bench.files(), tree(other.path)];

  assertStatus(bench.fix('--yes', '--error', error), 0);

  assertUnsprung();
  assertSameTree(bench.files(), before, { except: TORCH_FILES });
  assertSameTree(tree(other.path), others);
});

test("a saved report's plan is never run", (t) => {
  const bench = benchFor(t, { packages: torchStack('cu128') });
  const { machine } = bench;
  const { outside, assertUnsprung } = traps(bench);
  const other = realVenv(machine, { folder: 'other/.venv', installer: 'uv', packages: torchStack('cpu') });
  const report = machine.scan('--env', other.path, ...bench.whatIf);
  const [fix] = report.findings[0].fixes;
  assert.ok(fix.actions.length > 0);
  fix.actions.push({ do: 'move-away', paths: [outside, bench.environment.file('numpy')] });
  fix.actions.push({ do: 'variable', name: 'LD_PRELOAD', change: { set: outside } });
  const saved = write(path.join(machine.root, 'report.json'), JSON.stringify(report));
  const home = () => tree(machine.home);
  const before = home();

  bench.fix('--yes', '--accept-losses', '--error', saved);

  assertUnsprung();
  assertSameTree(home(), before);
  assert.deepEqual(bench.repairs(), []);
});

test("a repair's id is no path", (t) => {
  const bench = benchFor(t);
  const { outside, assertUnsprung } = traps(bench);
  mkdirSync(path.join(bench.data, 'repairs'), { recursive: true });
  for (const id of [outside, '../../outside', '..', '.', '']) {
    assertStatus(bench.run(['repairs', '--delete', id]), 2);
    assertStatus(bench.undo(id, '--yes'), 2);
  }
  assertUnsprung();
  rmSync(path.join(bench.data, 'repairs'), { recursive: true });
});
