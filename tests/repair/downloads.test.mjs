// Where a repair's files come from and where they are staged, and that its printed commands do the same.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync, rmSync, truncateSync } from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';

import { write } from '../support/environment.mjs';
import { PIP, realVenv, torchFamily, torchStack } from '../support/index.mjs';
import { GPUS, assertNoError } from '../support/machine.mjs';
import { assertStatus, benchFor, until } from '../support/repairs.mjs';
import { variants } from '../support/slow.mjs';

const NVJPEG = 'nvidia-nvjpeg-cu12==12.4.0.76';

function shell(bench, commands) {
  assert.doesNotMatch(commands, /https:/, 'the commands lead away from the index of this test');
  bench.environment.output('/bin/bash', '-ec', `PATH=$PATH:/usr/bin\n${commands}`);
}

const script = (bench) => bench.fix('--script', 'bash').stdout;
/** The commands that a scan prints for its first finding. */
const advice = (bench) =>
  bench
    .scan()
    .findings[0].fixes[0].steps.flatMap((step) => step.commands.map(({ text }) => text))
    .join('\n');
const torchOf = (bench) => bench.environment.versions().torch;

/** Settings that would send the files elsewhere, or change what is installed. The index is named only there. */
function divert({ machine, environment, index }, elsewhere) {
  const own = `${index.url}/simple`;
  if (environment.installer === 'pip') {
    delete machine.variables.PIP_INDEX_URL;
    const settings = `[global]\nindex-url = ${own}\nroot = ${elsewhere}\n[install]\ndry-run = yes\nno-deps = yes\n`;
    write(path.join(machine.home, '.config/pip/pip.conf'), settings);
  } else {
    write(path.join(machine.home, '.config/uv/uv.toml'), `[[index]]\nurl = "${own}"\ndefault = true\n`);
    const settings = `[tool.uv.pip]\ntarget = "${elsewhere}"\npython-platform = "windows"\nno-deps = true\n`;
    write(path.join(environment.path, '../pyproject.toml'), settings);
  }
}

/** The arguments of every running process that mention `folder`. */
function commandLines(folder) {
  const read = (id) => {
    try {
      return readFileSync(`/proc/${id}/cmdline`, 'utf8');
    } catch {
      return '';
    }
  };
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map(read)
    .filter((line) => line.includes(folder));
}

for (const installer of ['pip', 'uv']) {
  describe(`with ${installer}`, () => {
    test("a flat mirror serves the button and the printed command, and the user's index all the rest", (t) => {
      const bench = benchFor(t, { installer, packages: torchStack('cpu') });
      const { index, machine } = bench;
      machine.variables.CUDAMEDIC_TORCH_INDEX = `${index.url.replace('//', '／／')}/flat/cu126/`;
      const before = bench.files();

      assertStatus(bench.fix('--yes'), 0);

      const repaired = bench.environment.versions();
      const downloads = index.requests().filter((request) => /^GET .*\.whl$/.test(request));
      const parts = (name) => [...new Set(downloads.filter((it) => name.test(it)).map((it) => it.split('/')[1]))];
      assert.deepEqual([parts(/\/torch/), parts(/\/nvidia/)], [['flat'], ['simple']]);
      bench.assertUndoes(before);
      shell(bench, advice(bench));
      assert.deepEqual(bench.environment.versions(), repaired);
    });

    test('its own settings divert neither the button nor the script', (t) => {
      const bench = benchFor(t, { installer, packages: torchStack('cpu') });
      const elsewhere = path.join(bench.machine.home, 'elsewhere');
      const before = bench.files();
      divert(bench, elsewhere);
      const isRepaired = () => existsSync(bench.environment.file('nvidia_nvtx_cu12-12.8.90.dist-info'));

      assertStatus(bench.run(['fix', ...bench.target, '--yes'], { env: { UV_DEFAULT_INDEX: undefined } }), 0);

      assert.ok(isRepaired());
      bench.assertUndoes(before);
      shell(bench, script(bench));
      assert.ok(isRepaired() && !existsSync(elsewhere));
    });

    test("a mirror's password reaches its server, and no output or command line", async (t) => {
      const bench = benchFor(t, { installer, packages: torchStack('cpu') });
      const { index, machine } = bench;
      index.lock('ann:hunter2/x');
      bench.assertStops(['--yes'], 1, /password are needed for 127\.0\.0\.1/);
      machine.variables.CUDAMEDIC_TORCH_INDEX = `${index.url.replace('//', '//ann:hunter2%2Fx@')}/whl`;
      const shown = [script(bench), JSON.stringify(bench.scan())];
      assert.match(shown[0], /password of the mirror are left out[^]*\/whl\/cu128/);
      index.fail('stall', 'torch-');

      const { ended } = bench.start(['fix', ...bench.target, '--yes', '--json', '--verbose']);
      await until(() => index.stalled() > 0, 'the download');
      const running = commandLines(bench.environment.path);
      index.mend();

      const result = await ended;
      assert.ok(running.some((line) => line.includes('torch===')));
      assert.doesNotMatch([...shown, ...running, assertStatus(result, 0)].join('\n'), /hunter2/);
      assert.ok(JSON.parse(result.stdout).preview.download_bytes > 0);
    });
  });
}

test("what only PyTorch's index has comes from there", (t) => {
  const bench = benchFor(t, { packages: torchStack('cpu') });
  const own = path.join(bench.index.folder, 'simple');
  for (const name of readdirSync(own).filter((it) => it.startsWith('nvidia'))) rmSync(path.join(own, name));
  assertStatus(bench.fix('--yes'), 0);
  assert.equal(bench.environment.versions()['nvidia-nvtx-cu12'], '12.8.90');
});

test("uv's own choice of a torch is overruled, and a rule against the download is named", (t) => {
  const bench = benchFor(t, { packages: torchStack('cpu') });
  const { machine } = bench;
  // Should uv follow the setting, it meets this index and not PyTorch's.
  Object.assign(machine.variables, { UV_TORCH_BACKEND: 'cpu', HTTPS_PROXY: bench.index.url });
  write(path.join(machine.home, '.config/uv/uv.toml'), '[pip]\ntorch-backend = "cpu"\n');
  const before = bench.files();

  assertStatus(
    bench.run(['fix', ...bench.target, '--yes'], { env: { UV_OFFLINE: '1' } }),
    1,
    /settings for uv forbids/,
  );
  assertStatus(bench.fix('--yes'), 0);

  bench.assertUndoes(before);
  shell(bench, advice(bench));
  assert.equal(torchOf(bench), '2.8.0+cu128');
});

for (const pip of variants(PIP.new, PIP.old)) {
  test(`the settings of ${pip} do not divert the printed command, which keeps their index`, (t) => {
    const bench = benchFor(t, { installer: 'pip', pip, packages: torchStack('cpu') });
    const elsewhere = path.join(bench.machine.home, 'elsewhere');
    divert(bench, elsewhere);
    write(path.join(bench.environment.path, 'pip.conf'), `\r\n[install]\r\nTarget: ${elsewhere}\r\n`);
    bench.machine.variables.PIP_PREFIX = elsewhere;

    shell(bench, advice(bench));

    assertNoError(bench.scan());
    assert.ok(existsSync(bench.environment.file('nvidia_nvtx_cu12-12.8.90.dist-info')) && !existsSync(elsewhere));
  });
}

test("a script overrules pip's prefix with the environment's own, since an empty one is the root folder", (t) => {
  const bench = benchFor(t, { installer: 'pip', packages: torchStack('cpu') });
  bench.machine.variables.PIP_PREFIX = path.join(bench.machine.home, 'elsewhere');
  const prefixes = [...script(bench).matchAll(/--prefix[= ](\S*)/g)].map((it) => it[1]);
  assert.deepEqual([...new Set(prefixes)], [bench.environment.path]);
});

test("the preview has the installer's command only with --verbose", (t) => {
  const bench = benchFor(t, { packages: torchStack('cpu') });
  assert.doesNotMatch(assertStatus(bench.fix('--dry-run'), 1, /2\.8\.0\+cpu -> 2\.8\.0\+cu128/), /cudamedic-tmp/);
  assertStatus(bench.fix('--dry-run', '--verbose'), 1, /pip install .*cudamedic-tmp/);
});

test("the printed command works with Debian 12's pip, which discards a name that the index spells otherwise", (t) => {
  const bench = benchFor(t, { installer: 'pip', pip: PIP.old, packages: torchStack('cpu') });
  const { index, machine } = bench;
  const needed = { name: 'typing_extensions', version: '4.15.0', files: { 'typing_extensions.py': '' } };
  index.publish([needed], { metadata: false });
  index.publish([needed, ...torchFamily('cu128', { requires: ['typing-extensions>=4.10'] })], { variant: 'cu128' });
  delete machine.variables.CUDAMEDIC_TORCH_INDEX;

  shell(bench, advice(bench).replaceAll('https://download.pytorch.org', index.url));

  assert.equal(torchOf(bench), '2.8.0+cu128');
});

/** Prints how often anything in a folder is opened within a second, in which the progress is told five times. */
const COUNT_OPENINGS = `
import ctypes, os, select, sys
libc, IN_OPEN = ctypes.CDLL(None), 0x20
watch = libc.inotify_init()
assert libc.inotify_add_watch(watch, os.fsencode(sys.argv[1]), IN_OPEN) > 0
print(len(select.select([watch], [], [], 1)[0]))`;

test('nothing opens the folder that uv fills, which Windows could then not rename', async (t) => {
  const bench = benchFor(t, { packages: torchStack('cpu') });
  bench.index.fail('stall', 'torch-');
  const { ended } = bench.start(['fix', ...bench.target, '--yes']);
  await until(() => bench.index.stalled() > 0, 'the download');

  const folder = path.join(bench.environment.path, '.cudamedic-tmp/t');
  const opened = spawnSync(bench.environment.python, ['-B', '-c', COUNT_OPENINGS, folder], { encoding: 'utf8' });
  bench.index.mend();

  assert.equal(opened.stdout, '0\n', opened.stderr);
  assertStatus(await ended, 0);
});

for (const [way, repair] of [
  ['the button', (bench) => assertStatus(bench.fix('--yes'), 0)],
  ['the printed commands', (bench) => shell(bench, advice(bench))],
]) {
  test(`after ${way}, uv's cache does not damage the next environment`, (t) => {
    const bench = benchFor(t, { gpu: GPUS.a100, packages: [NVJPEG] });
    bench.index.publish([NVJPEG]);
    const library = 'nvidia/nvjpeg/lib/libnvjpeg.so.12';
    const whole = readFileSync(bench.environment.file(library));
    truncateSync(bench.environment.file(library), 4096);
    const next = (folder) => realVenv(bench.machine, { folder, installer: 'uv', packages: [NVJPEG] }).file(library);
    assert.equal(readFileSync(next('damaged')).length, 4096);

    repair(bench);

    assert.ok(readFileSync(next('whole')).equals(whole));
  });
}
