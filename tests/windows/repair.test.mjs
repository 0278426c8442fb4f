// cudamedic.exe repairs a Windows Python with its real pip, and the user's variables in the registry.

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';

import { write } from '../support/environment.mjs';
import { Index, offlineArguments, torchStack, wheelOf } from '../support/index.mjs';
import { GPUS, assertNoError, assertOnlyError } from '../support/machine.mjs';
import { assertStatus, until } from '../support/repairs.mjs';
import { assertSameTree, tree } from '../support/tree.mjs';
import { WindowsPc } from '../support/windows-pc.mjs';
import { cudamedicExe } from '../support/wine.mjs';

const PREFIX = 'C:\\users\\张 伟\\my python';
const PYTHON = `${PREFIX}\\python.exe`;
const USER_VARIABLES = 'HKEY_CURRENT_USER\\Environment';

const index = new Index().publishTorch({ windows: true });
const pc = new WindowsPc({ ...index.variables, PYTHONDONTWRITEBYTECODE: '1' });
after(() => [pc, index].forEach((it) => it.remove()));

const files = () => tree(pc.toUnix(PREFIX));
const scan = () => pc.scan('--env', PREFIX);
const fix = () => pc.run(cudamedicExe, ['fix', '--env', PREFIX, '--yes'], { timeout: 600_000 });
const undo = () => pc.run(cudamedicExe, ['undo', '--yes']);
const pip = (...args) => pc.output(PYTHON, ['-m', 'pip', ...args]);

let driver;
before(() => {
  driver = pc.installDriver({ gpus: [GPUS.rtx5080], driver: '572.83' });
  pc.plainPython(PREFIX);
  pip('install', ...offlineArguments(torchStack('cu126', { windows: true }).map(wheelOf), (it) => pc.toWindows(it)));
});

test('a build without this GPU is replaced, passes the kernel tests, and is put back', () => {
  const before = files();
  assertOnlyError(scan(), 'gpu-too-new', 'torch');

  assertStatus(fix(), 0);

  assertNoError(scan());
  assert.equal(pc.json('repairs').repairs[0].outcome, 'fixed');
  assertSameTree(files(), before, { except: /^Scripts\/torchrun\.exe$|site-packages\/(torch|nvidia)/ });
  assert.match(pip('list', '--format=freeze'), /numpy==1\.26\.4\n(.*\n)*torch==2\.8\.0\+cu128\n/);
  assert.equal(pc.output(`${PREFIX}\\Scripts\\torchrun.exe`).trim(), '1');

  index.fail('off');
  assertStatus(undo(), 0);
  index.mend();
  assertSameTree(files(), before);
});

// Wine's Restart Manager names no program, so the file is named.
test('a DLL that a program has loaded is named, and nothing changes', async (t) => {
  const code = "import os, time, torch\nopen('C:/loaded', 'w')\nwhile not os.path.exists('C:/enough'): time.sleep(0.1)";
  const program = pc.launch(PYTHON, ['-c', code]);
  t.after(async () => {
    write(pc.toUnix('C:\\enough'));
    await until(() => program.exitCode !== null, 'Python end');
  });
  await until(() => pc.exists('C:\\loaded'), 'torch loaded');
  const before = files();

  assertStatus(fix(), 2, /A running program holds .*torch_cuda\.dll/);

  assertSameTree(files(), before);
});

test("a variable that hides the GPU leaves the user's registry, and comes back as it was", () => {
  driver.change({ gpus: [GPUS.rtx3090] });
  pc.setRegistry({ [USER_VARIABLES]: { CUDA_VISIBLE_DEVICES: { expand: '-1' }, OTHER: { expand: '%TEMP%\\x' } } });
  pc.stop();
  const listed = () => pc.output('reg', ['query', USER_VARIABLES]);
  const before = listed();
  assertOnlyError(scan(), 'gpu-hidden', null);

  assertStatus(fix(), 0);
  assert.equal(listed(), before.replace(/^ +CUDA_VISIBLE_DEVICES .*\n/m, ''));

  assertStatus(undo(), 0);
  assert.equal(listed(), before);
});
