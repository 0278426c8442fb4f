// The screen “Set up”, and notebooks in the window.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { write } from '../support/environment.mjs';
import { indexFor, installUv, torchFamily } from '../support/index.mjs';
import { GPUS, machineFor } from '../support/machine.mjs';
import { installKernel, notebook } from '../support/notebooks.mjs';
import { test } from './scenarios.mjs';
import { openInChromium } from './support/chromium.mjs';

const DRIVER = { gpus: [GPUS.rtx4080], driver: '570.124.06' };

test('by keyboard, from a folder of documents to a tested PyTorch, and back', async (t) => {
  const index = indexFor(t).publishTorch();
  const machine = index.serve(machineFor(t, DRIVER));
  installUv(machine);
  const documents = path.dirname(write(path.join(machine.home, 'Documents/letter.txt')));
  const place = path.join(documents, 'gpu-env');
  // The index gets the release that is the newest for this GPU.
  const [{ install }] = machine.json('setup', 'torch', 'torchvision', '--env', place, '--dry-run').plans;
  const [release, variant] = install[0].version.split('+');
  const vision = { ...torchFamily(variant)[1], version: install[1].version, requires: [`torch==${release}`] };
  index.publish([torchFamily(variant, { release })[0], vision], { variant });

  const page = await openInChromium(t, machine.env);
  await page.idle();
  await page.tabTo('Set up');
  await page.sees(/Choose a folder to go on/);
  await page.inspect('set-up-choice');
  await page.answerDialog(() => page.tabTo('Choose folder'), documents);
  await page.sees(/to download · about .* of free space/);
  await page.sees(/Documents\/gpu-env/);
  await page.inspect('set-up-preview');
  assert.ok(!existsSync(place));

  await page.tabTo('Set up');
  await page.verdict('OK', /^Ready to use/);
  await page.sees(/gpu-env\/bin\/python program\.py/, 'code');
  await page.idle();
  await page.inspect('set-up-ready');

  await page.click('Undo');
  await page.click('Undo the repair');
  await page.sees(/^Undone/, 'dialog');
  await page.click('Close');
  await page.sees(/No folder chosen yet/);
  await page.idle();
  assert.ok(!existsSync(place));
  assert.deepEqual(page.bridge.latest.view.notices, []);
});

test('a dropped notebook is switched to the environment that works', async (t) => {
  const machine = machineFor(t, DRIVER);
  const venv = (name, variant) => machine.venv(`.venvs/${name}`).install({ ...torchFamily(variant)[0], requires: [] });
  venv('work', 'cu128').install({ name: 'ipykernel', version: '6.29.5' });
  installKernel(machine, 'old', venv('old', 'cpu'));
  const file = notebook(path.join(machine.home, 'notes/a.ipynb'), { name: 'old' });

  const page = await openInChromium(t, machine.env);
  await page.idle();
  page.bridge.send({ drop: [file] });
  await page.verdict('Problem', /^This notebook runs in “old”/);
  await page.idle();
  await page.inspect('notebook');
  await page.click('Fix it');
  await page.click('Next');
  await page.sees(/Name the kernel “work”/);
  await page.click('Start');
  await page.sees(/Open a\.ipynb again/, 'h1');
  await page.click('Check again');
  await page.verdict('OK', /^Fixed/);
  assert.match(readFileSync(file, 'utf8'), /"name": "work-gpu"/);
});
