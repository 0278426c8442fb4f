// The real pixi locks and installs a project whose GPU packages are stand-ins. Its Python is conda-forge's.

import assert from 'node:assert/strict';
import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { cacheFolder } from '../../scripts/lib/fetch.mjs';
import { output, which } from '../../scripts/lib/run.mjs';
import { Channel, HELPER, cudaVersion, program, pytorch } from '../support/channel.mjs';
import { write } from '../support/environment.mjs';
import { NETWORK_VARIABLES, indexFor, torchFamily } from '../support/index.mjs';
import { GPUS, assertNoError, assertOnlyError, machineFor } from '../support/machine.mjs';
import { Bench, assertStatus, whatIf } from '../support/repairs.mjs';
import { SLOW } from '../support/slow.mjs';
import { assertSameTree, tree } from '../support/tree.mjs';

/** A project whose manifest is `text(workspace)`, installed. Its map of conda's names spares pixi a request for one. */
function projectWith(t, fileName, text) {
  const index = indexFor(t).publishTorch().publish(torchFamily('cpu'), { variant: 'cpu' });
  const machine = index.serve(machineFor(t, undefined, { parent: cacheFolder }));
  const builds = [pytorch('cpu'), pytorch('cu128', { depends: ['helper'] }), pytorch('cu128', { release: '2.7.1' })];
  const channel = new Channel(machine, 'own').publish([...builds, cudaVersion('12.8'), HELPER]);
  const folder = path.join(machine.home, 'project');
  write(path.join(folder, 'names.json'), '{}');
  const workspace = [
    `channels = ["${channel.url}", "conda-forge"]`,
    'platforms = ["linux-64"]',
    `conda-pypi-map = { conda-forge = "names.json", "${channel.url}" = "names.json" }`,
  ];
  const manifest = write(path.join(folder, fileName), text(workspace.join('\n'), index.url));
  Object.assign(machine.variables, NETWORK_VARIABLES, { PIXI_CACHE_DIR: machine.folder('pixi-cache') });
  symlinkSync(program('pixi'), path.join(machine.folder('tools'), 'pixi'));
  symlinkSync(which('bash'), path.join(machine.folder('tools'), 'bash'));
  symlinkSync('/usr/bin/env', path.join(machine.folder('tools'), 'env'));
  machine.path.push(machine.folder('tools'));
  const env = { ...machine.env, CONDA_OVERRIDE_CUDA: '12.8' };
  const pixi = (...args) => output(program('pixi'), args, { env, cwd: folder });
  pixi('install');
  const environment = { path: path.join(folder, '.pixi/envs/default') };
  const bench = new Bench(t, { machine, index, environment, whatIf: whatIf(GPUS.rtx5080) });
  bench.files = () => tree(folder, { skip: /__pycache__/, byIdentity: true });
  return Object.assign(bench, { manifest, pixi });
}

/** Asserts that one `fix` cures torch for good, and one `undo` takes it back. Returns the manifest in between. */
function assertLasts(bench, judge = () => {}) {
  const before = bench.files();
  assertOnlyError(bench.scan(), 'cpu-only-build', 'torch');
  const fixed = bench.fix('--yes', '--json');
  assertStatus(fixed, 0);
  const { files } = JSON.parse(fixed.stdout).preview;
  assert.deepEqual(
    files.map((file) => path.basename(file.path)),
    [path.basename(bench.manifest), 'pixi.lock'],
  );
  assertNoError(bench.scan());

  const [after, manifest] = [bench.files(), readFileSync(bench.manifest, 'utf8')];
  bench.pixi('install');
  assertSameTree(bench.files(), after, { message: 'pixi changed the repaired project' });
  judge();
  bench.assertUndoes(before);
  return manifest;
}

test('pixi.toml declares CUDA and asks for its build, with every comment in place', (t) => {
  const bench = projectWith(t, 'pixi.toml', (workspace) =>
    `# Ours.\n[workspace]\n${workspace}\n\n[dependencies]\npython = "3.11.*"\npytorch = ">=2.7" # for training\n`.replaceAll(
      '\n',
      '\r\n',
    ),
  );
  const old = readFileSync(bench.manifest, 'utf8');
  write(bench.manifest, `${old}[dependencies`);
  bench.assertStops(['--yes'], 2, /pixi\.toml.*line 10/);
  write(bench.manifest, old);

  const manifest = assertLasts(bench, () => assert.match(bench.pixi('run', 'helper'), /helped/));

  const added = 'cuda-version = ">=12.8,<13"\r\n\r\n[system-requirements]\r\ncuda = "12.0"\r\n';
  assert.equal(manifest, `${old.replace('">=2.7"', '{ version = ">=2.7", build = "*cuda*" }')}${added}`);
});

test('a torch from an index is cured in pyproject.toml', SLOW, (t) => {
  const bench = projectWith(t, 'pyproject.toml', (workspace, url) =>
    [
      '[project]\nname = "ours"\nversion = "1"\nrequires-python = "==3.11.*"\ndependencies = ["torch>=2"] # all',
      `[tool.pixi.workspace]\n${workspace}`,
      `[tool.pixi.pypi-options]\nindex-url = "${url}/simple"`,
      `[tool.pixi.pypi-dependencies]\ntorch = { version = "==2.8.0+cpu", index = "${url}/whl/cpu" }\n`,
    ].join('\n\n'),
  );
  const old = readFileSync(bench.manifest, 'utf8');

  const manifest = assertLasts(bench, () => {
    assert.equal(output(path.join(bench.environment.path, 'bin/torchrun'), []).trim(), '1');
  });

  assert.equal(manifest, old.replaceAll(/([+/])cpu"/g, '$1cu128"'));
});
