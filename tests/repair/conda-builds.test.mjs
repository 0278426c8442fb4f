// The real micromamba and conda solve against a channel of stand-ins, for conda's own CUDA build.

import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync, readlinkSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { output } from '../../scripts/lib/run.mjs';
import { Channel, HELPER, cudaVersion, program, pytorch } from '../support/channel.mjs';
import { write } from '../support/environment.mjs';
import { indexFor } from '../support/index.mjs';
import { GPUS, assertNoError, assertOnlyError, machineFor } from '../support/machine.mjs';
import { Rehearsal } from '../support/recovery.mjs';
import { Bench, assertStatus, whatIf } from '../support/repairs.mjs';
import { SLOW, variants } from '../support/slow.mjs';
import { assertSameTree, tree } from '../support/tree.mjs';

const CUDA = [cudaVersion('12.6'), cudaVersion('12.8'), cudaVersion('12.9'), HELPER];
const FITTING = pytorch('cu128', { depends: ['helper'] });

/** A conda environment with `specs` from a channel of `packages`. `tool` is the only conda that cudamedic finds. */
function benchWith(t, packages, { specs = ['pytorch=2.8.0=cpu*'], tool = 'micromamba', gpu = GPUS.rtx5080 } = {}) {
  const index = indexFor(t).publishTorch();
  const machine = index.serve(machineFor(t));
  const channel = new Channel(machine).publish([pytorch('cpu'), ...CUDA, ...packages]);
  const environment = machine.conda('envs/work');
  const meta = path.join(environment.path, 'conda-meta');
  // The file is a hard link into the tests' cache, and names the program that made the environment.
  const history = readFileSync(path.join(meta, 'history'), 'utf8').replace(/^# cmd: .*/m, `# cmd: ${tool} create`);
  rmSync(path.join(meta, 'history'));
  write(path.join(meta, 'history'), history);
  const env = {
    HOME: machine.home,
    MAMBA_ROOT_PREFIX: machine.folder('mamba'),
    CONDA_PKGS_DIRS: machine.folder('pkgs'),
  };
  Object.assign(machine.variables, env);
  machine.path.push(machine.folder('tools'));
  symlinkSync(program(tool), path.join(machine.folder('tools'), tool));

  const run = (...args) =>
    output(program('micromamba'), [...args, '--prefix', environment.path], {
      env: { ...env, CONDA_OVERRIDE_CUDA: '12.8' },
    });
  const install = (...args) => run('install', '--yes', '--override-channels', '--channel', channel.url, ...args);
  install(...specs);
  const bench = new Bench(t, { machine, index, environment, whatIf: whatIf(gpu) });
  bench.files = () => tree(environment.path, { skip: /^(include|share\/terminfo)$/, byIdentity: true });
  return Object.assign(bench, { channel, meta, install });
}

const changes = ({ preview }) => preview.packages.map(({ name, from, to }) => `${name}: ${from} > ${to}`);

for (const tool of variants('micromamba', 'conda')) {
  test(`${tool} chooses the CUDA build of the same version, and it is linked as ${tool} would`, (t) => {
    const other = pytorch('cu128', { release: '2.7.1' });

    const bench = benchWith(t, [FITTING, other], { tool });
    const [before, prefix] = [bench.files(), bench.environment.path];
    const [first] = bench.scan().findings;
    assert.match(first.fixes[0].steps.at(-1).commands[0].text, /'pytorch=2\.8\.0=cuda\*' 'cuda-version>=12\.8,<13'$/);

    const fixed = bench.fix('--yes', '--json');
    assertStatus(fixed, 0);
    const account = JSON.parse(fixed.stdout);
    assert.equal(account.plans[account.plan - 1].id, first.fixes[0].id);
    const wanted = ['torch: 2.8.0 cpu > 2.8.0 cuda128', 'cuda-version: null > 12.8', 'helper: null > 1.0'];
    assert.deepEqual(changes(account), wanted);
    assert.ok(account.preview.download_bytes > 0);

    assertNoError(bench.scan());
    assert.equal(output(path.join(prefix, 'bin/helper'), []).trim(), 'helped');
    const own = (name) => path.join(prefix, 'share/helper', name);
    assert.equal(readFileSync(own('home.txt'), 'utf8'), `home=${prefix}/share\n`);
    assert.match(readFileSync(own('home.bin'), 'utf8'), new RegExp(`^\0${prefix}/lib\0+end$`));
    assert.equal(readlinkSync(own('link.txt')), 'home.txt');
    assert.ok(!existsSync(bench.environment.file('torch/cpu')));
    assert.ok(!existsSync(path.join(bench.machine.home, 'script-ran')));
    assert.match(readFileSync(path.join(bench.meta, 'history'), 'utf8'), /"pytorch=2\.8\.0=cuda\*", "cuda-version>=/);
    const again = ['install', '--dry-run', '--json', '--override-channels', '-c', bench.channel.url, '-p', prefix];
    const env = { ...bench.machine.env, CONDA_OVERRIDE_CUDA: '12.8' };
    assert.equal(JSON.parse(output(program(tool), [...again, 'pytorch'], { env })).actions, undefined);

    renameSync(bench.channel.folder, `${bench.channel.folder}-off`);
    bench.assertUndoes(before);
  });
}

test('a package that asks for the CPU build goes, and a pin only with consent', SLOW, (t) => {
  const forCpu = { name: 'pytorch-cpu', version: '2.8.0', depends: ['pytorch 2.8.0 cpu*'] };
  const bench = benchWith(t, [FITTING, forCpu], { specs: ['pytorch-cpu'] });
  const pinned = write(path.join(bench.meta, 'pinned'), '\uFEFF# mine\r\npytorch * cpu*\r\ncuda-version 12.9.*\r\n');
  const before = bench.files();
  bench.assertStops(['--yes'], 2, /pin “pytorch \* cpu\*” in conda-meta\/pinned rules this build out/);

  assertStatus(bench.fix('--yes', '--accept-losses'), 0);

  assert.equal(readFileSync(pinned, 'utf8'), '\uFEFF# mine\r\n# pytorch * cpu*\r\ncuda-version 12.9.*\r\n');
  assert.match(readFileSync(path.join(bench.meta, 'history'), 'utf8'), /remove specs: \["pytorch-cpu"\]/);
  assert.ok(readdirSync(bench.meta).includes('cuda-version-12.9-0.json'));
  assert.ok(!readdirSync(bench.meta).some((name) => name.startsWith('pytorch-cpu')));
  bench.assertUndoes(before);
});

test('a version whose build predates the GPU gives way to a later one', (t) => {
  const old = ['cpu', 'cu126'].map((variant) => pytorch(variant, { release: '2.7.1' }));
  const bench = benchWith(t, [FITTING, ...old], { specs: ['pytorch=2.7.1=cpu*'] });
  assert.equal(changes(bench.preview())[0], 'torch: 2.7.1 cpu > 2.8.0 cuda128');
});

test('a build whose files would not run, or a download that is not the listed one, changes nothing', (t) => {
  const bench = benchWith(t, [pytorch('cu128', { sass: [61] })]);
  bench.assertStops(['--yes'], 1, /would not run/);

  bench.channel.publish([FITTING]);
  rmSync(path.join(bench.machine.variables.CONDA_PKGS_DIRS, 'cache'), { recursive: true, force: true });
  const file = (name) => path.join(bench.channel.folder, name);
  write(file('noarch/helper-1.0-0.tar.bz2'), readFileSync(file('linux-64/cuda-version-12.8-0.tar.bz2')));
  bench.assertStops(['--yes'], 1);

  renameSync(bench.channel.folder, `${bench.channel.folder}-off`);
  assert.doesNotMatch(bench.assertStops(['--yes'], 1), /next plan/);
});

test("where the channel has no such build, PyTorch's wheels are next", SLOW, (t) => {
  const bench = benchWith(t, []);
  const before = bench.files();
  bench.assertStops(['--yes', '--plan', '1'], 1, /Nothing in \S+ meets pytorch=2\.8\.0=cuda\*/);

  assertStatus(bench.fix('--yes'), 0, /So the next plan is taken/);

  assertNoError(bench.scan());
  bench.assertUndoes(before);
});

test('an undo asks about a later package that needs one of the new ones', (t) => {
  const bench = benchWith(t, [FITTING, { name: 'later', version: '1', depends: ['helper'] }]);
  assertOnlyError(bench.scan(), 'cpu-only-build', 'torch');
  assertStatus(bench.fix('--yes'), 0);
  bench.install('later');
  const after = bench.files();

  assertStatus(bench.undo('--yes'), 2, /later.*helper/);
  assertSameTree(bench.files(), after);
});

test('killed half-way, it is finished or undone', SLOW, (t) => {
  const bench = benchWith(t, [FITTING]);
  // Threads that race to make one folder would change the numbers of the calls.
  bench.machine.variables.RAYON_NUM_THREADS = '1';
  // Each repair notes its own time in the history.
  const rehearsal = new Rehearsal(bench, () => tree(bench.environment.path, { skip: /history$/, byIdentity: true }));
  const swaps = rehearsal.swaps(rehearsal.fixCalls);
  const history = readFileSync(path.join(bench.meta, 'history'), 'utf8');
  rehearsal.each([swaps[1], swaps.at(-3)], (call, turn) => {
    assert.equal(rehearsal.run(rehearsal.fix, 'kill', call).signal, 'SIGKILL');
    assert.equal(rehearsal.recover({ finish: turn === 0 }), 'interrupted');
    assert.equal(readFileSync(path.join(bench.meta, 'history'), 'utf8'), history);
  });
});
