// The guided reinstall on Linux, and what keeps the user's place in it.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { By, Key } from 'selenium-webdriver';
import { flipByte, write } from '../support/environment.mjs';
import { cubinOffset, healthyTwin } from '../support/founding.mjs';
import { torchFamily, torchStack } from '../support/index.mjs';
import { assertNoError, GPUS, machineFor } from '../support/machine.mjs';
import { benchFor, until } from '../support/repairs.mjs';
import { SLOW } from '../support/slow.mjs';
import { failLighterFix, reopen, takeEachStep } from './reinstall.mjs';
import { forTest, test, WORKING } from './scenarios.mjs';
import { openInChromium } from './support/chromium.mjs';

const INVALID_IMAGE = 'RuntimeError: CUDA error: device kernel image is invalid';

/** An RTX 3090 whose torch has a flipped byte. */
function damaged(t) {
  const bench = benchFor(t, { gpu: GPUS.rtx3090, double: true, packages: torchStack('cu128') });
  bench.machine.activate(bench.environment);
  flipByte(bench.environment.file('torch/lib/libtorch_cuda.so'), cubinOffset);
  return bench;
}

function removeDriver(machine) {
  const folder = machine.folder('driver');
  for (const name of readdirSync(folder)) rmSync(join(folder, name));
}

const focused = (page) => page.driver.executeScript('return document.activeElement.tagName');

test('the full reinstall is followed to "Fixed", with the app opened anew after every step', async (t) => {
  const { machine, environment, data } = damaged(t);
  const toolkit = machine.toolkit('12.6');
  machine.path.push(toolkit.bin);
  const cached = write(join(machine.home, '.nv/ComputeCache/0/a/1f2e'), 'compiled');
  const page = await openInChromium(t, machine.env);
  await failLighterFix(page);

  const changes = [
    { title: /^Remove CUDA toolkit 12\.6$/, isSeen: true, take: () => rmSync(toolkit.path, { recursive: true }) },
    { title: /^Remove the present driver$/, isSeen: true, take: () => removeDriver(machine) },
    { title: /^Install driver/, isSeen: true, take: () => machine.setDriver({ driver: '580.95.05' }) },
    { title: /^Put CUDA toolkit 12\.6 back$/, isSeen: true, take: () => machine.toolkit('12.6') },
  ];
  // The steps between these are those of this machine's distribution.
  const titles = (await page.texts('aside li')).slice(1, -3);
  const steps = titles.map((it) => changes.find(({ title }) => title.test(it)) ?? { title: new RegExp(`^${it}$`) });
  assert.deepEqual(
    steps.filter((step) => step.take),
    changes,
  );
  await takeEachStep(page, steps, () => reopen(t, page, machine.env));
  assert.deepEqual(await page.texts('samp'), []);
  await page.inspect('reinstall-preview');

  await page.click('Start');
  await page.verdict('OK', /^Fixed/);
  await page.sees(/^Driver 570\.124\.06 580\.95\.05$/m, 'tr');
  await page.sees(/^Kernels from Python .*failed.* \d+ passed$/m, 'tr');
  await page.inspect('reinstall-fixed');
  assertNoError(machine.scan('--env', environment.path));
  assert.ok(!existsSync(cached));
  await until(() => !existsSync(join(data, 'wizard.json')), 'the bookmark removed');
});

test(
  'no slip loses the place or the toolkit: a double click, Escape, another language, a skipped step',
  SLOW,
  async (t) => {
    const { machine } = forTest(t, healthyTwin('damaged-library'));
    const toolkit = machine.toolkit('12.6');
    machine.path.push(toolkit.bin);
    const page = await openInChromium(t, machine.env);
    await page.idle();
    page.bridge.send({ drop: [write(join(machine.home, 'error.log'), INVALID_IMAGE)] });
    await page.click('This happened on this computer');
    await page.sees(/^project$/, 'h1');
    await page.idle();
    await page.click('Fix it');
    await page.click('Reinstall the driver, the CUDA toolkit and torch');
    await page.sees(/^Reinstall the driver/, '.fix.chosen');
    await page.click('I would rather run the commands');
    await page.sees(/changes nothing by itself/);
    await page.click('Next');
    await page.sees(/Not done yet/);
    await page.inspect('reinstall-remove');
    rmSync(toolkit.path, { recursive: true });

    // The second click of a double click comes after the page has turned.
    await page.click('Next');
    await page.sees(/^Step 2 of/, '.header p');
    const next = await page.driver.findElement(By.css('.bar .primary'));
    await page.driver.executeScript(
      'arguments[0].dispatchEvent(new MouseEvent("click", { bubbles: true, detail: 2 }))',
      next,
    );
    await page.press(Key.ESCAPE);
    await page.sees(/^Give up this fix\?.*Put CUDA toolkit 12\.6 back/, 'dialog');
    await page.inspect('reinstall-give-up');
    await page.click('Go on with it');
    await page.sees(/^Step 2 of/, '.header p');

    await page.click('简体中文');
    await page.sees(/^第 2 步.*把驱动、CUDA Toolkit 和 torch 一起重装/, '.header p');
    await reopen(t, page, machine.env);
    await page.sees(/装回 CUDA Toolkit 12\.6/, 'aside li');
    await page.click('English');
    const [, total] = /of (\d+)/.exec(await page.sees(/^Step 2 of/, '.header p'));

    let copied;
    for (let step = 2; step <= total; step++) {
      if (step > 2) await page.click('Next');
      await page.sees(new RegExp(`^Step ${step} of`), '.header p');
      if ((await page.texts('h1'))[0] === 'Remove the present driver') {
        await page.click('sudo nvidia-uninstall');
        copied = await page.paste();
        await page.inspect('reinstall-inline-command');
      }
    }
    assert.equal(copied, 'sudo nvidia-uninstall');
    await page.click('Check again');
    await page.verdict('Note', /^Now try your program/);
    await page.sees(/not back yet.*Put CUDA toolkit 12\.6 back/);
    await page.inspect('reinstall-not-back');
    await page.click('Put it back');
    await page.sees(/^Put CUDA toolkit 12\.6 back$/, 'h1');
    machine.toolkit('12.6');
    await reopen(t, page, machine.env);
    await page.sees(/This step is done/);
  },
);

test('a package that changes after the preview leads to a new one, and the focus outlasts the wait', async (t) => {
  const { machine, environment } = damaged(t);
  const page = await openInChromium(t, machine.env);
  await page.verdict('Problem', /torch_cuda/);
  await page.idle();
  await page.click('Fix it');
  await page.click('Next');
  await page.sees(/Nothing changes until you choose/);
  environment.install(torchFamily('cu126')[0]);
  rmSync(environment.file('torch-2.8.0+cu128.dist-info'), { recursive: true, force: true });
  flipByte(environment.file('torch/lib/libtorch_cuda.so'), cubinOffset);

  await page.click('Start');
  await page.verdict('Warning', /^Something is in the way/);
  await page.click('Try again');
  await page.sees(/Something has changed.*Reinstall torch 2\.8\.0\+cu126/);
  await page.click('Next');
  await page.sees(/Nothing changes until you choose/);
  await page.click('Start');
  await page.sees(/^See if it worked$/, 'h1');
  await page.driver.executeScript('document.querySelector(".bar button").focus()');
  await page.verdict('OK', /^Fixed/);
  assert.notEqual(await focused(page), 'BODY');
});

test('a way to live without a GPU ends with "Done", and with no check', async (t) => {
  const page = await openInChromium(t, machineFor(t, { ...WORKING, gpus: [] }).env);
  await page.idle();
  await page.click('See');
  await page.click('Next');
  await page.sees(/^Run the program on the CPU/, 'h1');
  assert.doesNotMatch(await page.sees(/Done/), /Not done yet|Check again|See if it worked/);
  await page.click('Done');
  await page.verdict('Problem', /NVIDIA GPU/);
});
