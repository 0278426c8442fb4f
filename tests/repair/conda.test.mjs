// The real micromamba repairs a real conda environment.

import assert from 'node:assert/strict';
import { existsSync, readFileSync, realpathSync, rmSync, truncateSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { condaPrefix } from '../../scripts/lib/fetch.mjs';
import { output, which } from '../../scripts/lib/run.mjs';
import { write } from '../support/environment.mjs';
import { BYSTANDERS, NETWORK_VARIABLES, indexFor, torchFamily } from '../support/index.mjs';
import { GPUS, assertNoError, assertOnlyError, machineFor } from '../support/machine.mjs';
import { Bench, TORCH_FILES, assertStatus, whatIf } from '../support/repairs.mjs';
import { SLOW } from '../support/slow.mjs';
import { assertSameTree, tree } from '../support/tree.mjs';

test('a damaged library is replaced, also in the cache that holds the damage too', SLOW, (t) => {
  const micromamba = which('micromamba') ?? path.join(condaPrefix('micromamba', ['micromamba']), 'bin/micromamba');
  const machine = machineFor(t);
  const prefix = path.join(machine.home, 'envs/work');
  const env = { HOME: machine.home, MAMBA_ROOT_PREFIX: machine.folder('mamba') };
  const conda = (...args) => output(micromamba, [...args, '--prefix', prefix], { env });
  conda('create', '--yes', '--quiet', '--channel', 'conda-forge', 'python=3.11', 'libnvjpeg', 'cuda-version=12.8');
  machine.path.push(path.dirname(micromamba));
  Object.assign(machine.variables, env, NETWORK_VARIABLES);
  const bench = new Bench(t, { machine, index: indexFor(t), environment: { path: prefix }, whatIf: whatIf(GPUS.a100) });
  // It bars pip, and not conda.
  write(path.join(prefix, 'lib/python3.11/EXTERNALLY-MANAGED'));
  const [whole, listed] = [bench.files(), conda('list', '--json')];
  const environments = readFileSync(path.join(machine.home, '.conda/environments.txt'), 'utf8');
  const cache = tree(path.join(env.MAMBA_ROOT_PREFIX, 'pkgs'), { skip: /^cache$/ });
  truncateSync(realpathSync(path.join(prefix, 'lib/libnvjpeg.so.12')), 4096);
  const damaged = bench.files();
  assertOnlyError(bench.scan(), 'broken-install', 'libnvjpeg');

  const frozen = write(path.join(prefix, 'conda-meta/frozen'));
  assertStatus(bench.fix('--yes'), 1, /marked as not to be changed/);
  rmSync(frozen);
  const [download] = bench.preview().preview.steps[0].commands;
  assert.match(download.text, /--override-channels --channel \S+\/conda-forge$/);
  assertStatus(bench.fix('--yes'), 0);

  assertNoError(bench.scan());
  assertSameTree(bench.files(), whole);
  assert.equal(conda('list', '--json'), listed);
  assert.equal(readFileSync(path.join(machine.home, '.conda/environments.txt'), 'utf8'), environments);
  assertSameTree(tree(path.join(env.MAMBA_ROOT_PREFIX, 'pkgs'), { skip: /^cache$/ }), cache);

  machine.path.pop();
  bench.assertUndoes(damaged);
});

test("conda's CPU build makes way for wheels, and conda no longer lists it", (t) => {
  const index = indexFor(t).publishTorch();
  const machine = index.serve(machineFor(t));
  const environment = machine.conda();
  const [torch] = torchFamily('cpu');
  BYSTANDERS.forEach((it) => environment.install(it));
  environment.install({ ...torch, version: '2.8.0' });
  write(environment.file('torch-2.8.0.dist-info/INSTALLER'), 'conda');
  const site = path.relative(environment.path, environment.site);
  const owned = [...tree(environment.site)].filter(([file, what]) => /^torch/.test(file) && what.startsWith('file'));
  const files = owned.map(([file]) => path.join(site, file));
  const [record, history] = ['pytorch-2.8.0-cpu_h0_0.json', 'history'].map((it) =>
    path.join(environment.path, 'conda-meta', it),
  );
  write(
    record,
    JSON.stringify({ name: 'pytorch', version: '2.8.0', build: 'cpu_h0_0', channel: 'conda-forge', files }),
  );
  write(history, "==> 2025-08-07 10:00:00 <==\n# cmd: conda install pytorch\n# update specs: ['pytorch']\n");
  const bench = new Bench(t, { machine, index, environment, whatIf: whatIf(GPUS.rtx5080) });
  const before = bench.files();
  assertOnlyError(bench.scan(), 'cpu-only-build', 'torch');

  assertStatus(bench.fix('--yes'), 0);

  assertNoError(bench.scan());
  assert.ok(!existsSync(record));
  assert.match(readFileSync(history, 'utf8'), /remove specs: \["pytorch"\]/);
  assertSameTree(bench.files(), before, { except: new RegExp(`${TORCH_FILES.source}|^conda-meta/(pytorch|history)`) });
  bench.assertUndoes(before);
});
