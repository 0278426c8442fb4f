// The page in Chromium with the real backend, with axe on every screen in both themes.
import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Key } from 'selenium-webdriver';
import { write } from '../support/environment.mjs';
import { foundingMachine, healthyTwin } from '../support/founding.mjs';
import { GPUS, machineFor } from '../support/machine.mjs';
import { extension, torch } from '../support/packages.mjs';
import { SLOW } from '../support/slow.mjs';
import { forTest, scenarios, takeSteps, test, WORKING } from './scenarios.mjs';
import { openInChromium } from './support/chromium.mjs';
import { eventually } from './support/processes.mjs';

scenarios(openInChromium);

test('of 30 environments the broken one is selected, and those without GPU packages are folded', SLOW, async (t) => {
  const machine = machineFor(t, WORKING);
  for (let number = 1; number <= 30; number++) {
    const environment = machine.venv(`.virtualenvs/project-${String(number).padStart(2, '0')}`);
    if (number <= 12) environment.install(torch({ sass: number === 11 ? [75] : [86] }));
  }
  const page = await openInChromium(t, machine.env);
  await page.idle();
  await page.sees(/^project-11$/, 'h1');
  const listed = async () => (await page.texts('nav li')).filter((name) => name.startsWith('project-')).length;
  assert.equal(await listed(), 12);
  await page.inspect('many');

  await page.click('project-02');
  await page.verdict('Not known', /^Nothing is wrong with the files of “project-02”/);
  await page.click('Without GPU packages');
  assert.equal(await listed(), 30);
  await page.click('project-30');
  await page.verdict('Not known', /project-30/);
  await page.inspect('no-gpu-packages');

  const reopened = await openInChromium(t, machine.env);
  await reopened.sees(/^project-30$/, 'h1');

  // Of the browser's own keys, only those that reload or print are off.
  const keys = [{ key: 'F5' }, ...['r', 'p', 'c', 'f'].map((key) => ({ key, ctrlKey: true }))];
  const press =
    "document.body.dispatchEvent(new KeyboardEvent('keydown', { ...key, bubbles: true, cancelable: true }))";
  const work = await page.driver.executeScript(`return arguments[0].map((key) => ${press})`, keys);
  assert.deepEqual(work, [false, false, false, true, true]);
});

test('a dropped folder is added, and markup in its name stays text', async (t) => {
  const machine = machineFor(t, WORKING);
  const name = `<img src=x onerror=alert(1)> 绘画 ${'very-long-name'.repeat(8)}`;
  const environment = machine.venv(`../../data/${name}`).install(torch({ sass: [86] }));
  const page = await openInChromium(t, machine.env);
  await page.idle();

  page.bridge.send({ drag: true });
  await page.sees(/Drop a folder to add it/);
  await page.photograph('dropping');
  page.bridge.send({ drop: [machine.folder('empty'), environment.path] });
  await page.sees(/no Python in .*empty/);
  await page.sees(/^<img src=x onerror=alert\(1\)> 绘画/, 'h1');
  await page.idle();
  assert.deepEqual(await page.texts('main img, nav img'), []);
  await page.inspect('long-name');
});

test('checking again reads the variables of a new terminal', async (t) => {
  const machine = machineFor(t, WORKING);
  const profile = write(join(machine.home, '.profile'), 'export CUDA_VISIBLE_DEVICES=-1\n');
  const page = await openInChromium(t, { ...machine.env, SHELL: '/bin/bash' });
  await page.verdict('Problem', /CUDA_VISIBLE_DEVICES/);
  await page.click('Fix it');
  write(profile, '');
  await takeSteps(page, () => {});
  await page.verdict('OK', /^Fixed/);
});

test('a package that is only uninstalled is not called fixed', async (t) => {
  const { machine, environment } = forTest(t, foundingMachine('ptx-too-new'));
  const page = await openInChromium(t, machine.env);
  await page.click('Fix it');
  environment.uninstall('torchvision');
  await takeSteps(page, () => {});
  await page.verdict('Note', /cannot call it fixed/);
  await page.sees(/torchvision is no longer installed/);
  await page.inspect('wizard-unproven');
});

test('a fix that makes a new environment is judged in that one', async (t) => {
  const machine = machineFor(t, { gpus: [GPUS.rtx5080], driver: '570.124.06' });
  const old = machine.venv().install(torch({ version: '2.4.1+cu121', sass: [86] }));
  const settings = join(old.path, 'pyvenv.cfg');
  write(settings, readFileSync(settings, 'utf8').replace(/^version = .*/m, 'version = 3.8.20'));
  for (const name of ['python', 'python3', 'python3.11']) rmSync(join(old.path, 'bin', name), { force: true });
  write(join(old.path, 'bin/python'), '', 0o755);
  const page = await openInChromium(t, machine.env);
  await page.click('Fix it');
  await takeSteps(page, () => {});
  await page.verdict('Problem', /no new environment with all its packages/);

  const made = machine.venv('gpu-env').install(extension({ sass: [120] }));
  await page.click('Check again');
  await page.verdict('Problem', /no new environment with all its packages/);

  made.install(torch({ sass: [120] }));
  await page.click('Check again');
  await page.verdict('OK', /^Fixed .*new environment, .*gpu-env/);
  await page.inspect('wizard-new-environment');

  await page.click('Back');
  await eventually(() => assert.equal(page.bridge.latest.view.selected.path, old.path));
});

test("a driver's fix opens its official page, and Escape leaves the wizard", async (t) => {
  const { machine } = forTest(t, foundingMachine('large-parameters'));
  const page = await openInChromium(t, machine.env);
  await page.click('Fix it');
  // In a container, a step without a link comes first.
  let step = 0;
  while (!(await page.texts('button')).includes('Open in your browser')) {
    await page.click('Next');
    await page.sees(new RegExp(`^Step ${++step} of`), '.header p');
  }
  await page.click('Open in your browser');
  await eventually(() => assert.match(page.bridge.latest.opened, /^https:\/\/[a-z.]*nvidia\.com\//));
  await page.inspect('wizard-link');
  await page.press(Key.ESCAPE);
  if (step > 1) await page.click('Give it up');
  await page.verdict('Problem');
});

test('damaged settings are reported, and kept when a folder is added', async (t) => {
  const machine = machineFor(t, WORKING);
  const settings = write(join(machine.folder('settings'), 'settings.json'), '{"format": 1, "fold');
  const environment = machine.venv('../../data/app').install(torch({ sass: [86] }));
  const page = await openInChromium(t, { ...machine.env, CUDAMEDIC_HOME: machine.folder('settings') });
  await page.sees(/settings\.json cannot be read/);
  await page.answerDialog(() => page.click('Add folder'), environment.path);
  await page.sees(/^app$/, 'h1');
  assert.equal(readFileSync(settings.replace(/json$/, 'damaged.json'), 'utf8'), '{"format": 1, "fold');
});

test('a report that cannot be written, and a backend that ends, are each said', async (t) => {
  const machine = machineFor(t, WORKING);
  const page = await openInChromium(t, machine.env);
  await page.click('Save report');
  await page.answerDialog(() => page.click('Save…'), join(machine.root, 'absent/report.html'));
  await page.sees(/Could not save the report/, 'dialog');
  await page.inspect('share-not-saved');
  await page.bridge.endBackend();
  await page.sees(/has stopped working/);
  await page.inspect('stopped');
});

test("NVIDIA's support libraries are folded in the grid", async (t) => {
  const { machine } = forTest(t, healthyTwin('shadowed-library'));
  const page = await openInChromium(t, machine.env);
  await page.sees(/^torch \S+$/, 'tbody th');
  await page.click('1 NVIDIA support library');
  await page.sees(/^torch \S+\nnvidia-cusparse-cu12 \S+$/, 'tbody th');
  await page.idle();
  await page.inspect('grid');
});

test('another fault that the re-check finds is the next to fix', async (t) => {
  const { machine, environment, cure } = forTest(t, foundingMachine('ptx-too-new'));
  const page = await openInChromium(t, machine.env);
  await page.click('Fix it');
  cure();
  environment.install(extension({ sass: [75] }));
  await takeSteps(page, () => {});
  await page.verdict('Warning', /^Something else/);
  await page.inspect('wizard-other-problem');
  await page.click('Fix that');
  await page.sees(/^my-ops/, '.header p');
});
