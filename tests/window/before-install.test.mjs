// “Before you install”, by keyboard and in both languages.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';

import { By, Key } from 'selenium-webdriver';

import { addBuilder, addGcc, addToolkit } from '../support/compilers.mjs';
import { write } from '../support/environment.mjs';
import { plain, torchFamily, torchStack } from '../support/index.mjs';
import { benchFor } from '../support/repairs.mjs';
import { assertSameTree } from '../support/tree.mjs';
import { openInChromium } from './support/chromium.mjs';

test('an installation is judged without a change, and a build is given its toolkit', async (t) => {
  const tools = [plain('setuptools', '80.0'), plain('ninja', '1.11')];
  const bench = benchFor(t, { double: true, packages: [...torchStack('cu128'), ...tools] });
  const { machine, environment, index } = bench;
  index.publish([plain('helper', '1.0'), ...torchFamily('cpu', { release: '2.7.1' })]);
  machine.path.push(...['13.0', '12.8'].map((version) => addToolkit(machine, version).bin));
  addGcc(machine, 12);
  addBuilder(environment);
  machine.activate(environment);
  const node = join(machine.home, 'ComfyUI-Node');
  write(join(node, 'requirements.txt'), `helper\ntorch<2.8\ngit+${index.url}/ops.git\n`);
  const before = bench.files();
  const page = await openInChromium(t, machine.env);
  await page.idle();
  await page.tabTo('Before you install');
  await page.sees(/Can it compile/);
  await page.inspect('before-install');

  await page.driver.findElement(By.css('textarea')).sendKeys('pip install helper', Key.ENTER);
  await page.verdict('OK', /safe for your GPU packages/);
  index.fail('stall', 'torch');
  await page.answerDialog(() => page.tabTo('Choose folder'), node);
  await page.verdict('In progress', /Downloading torch[^]* of \d/);
  await page.photograph('before-install-downloading');
  index.mend();
  await page.verdict('Problem', /would break what works[^]*ComfyUI-Node/);
  await page.sees(/Leave out torch<2\.8 \(line 2[^]*Not judged[^]*ops\.git/);
  await page.inspect('before-install-harm');
  assertSameTree(bench.files(), before);

  await page.click('简体中文');
  await page.click('查一查');
  await page.sees(/无法编译 CUDA 扩展/, '.compiling');
  await page.inspect('before-install-compile');
  await page.click('English');
  await page.click('Fix it');
  await page.click('Next');
  await page.sees(/cudamedic-build/);
  await page.click('Start');
  await page.verdict('OK', /^Fixed/);
  await page.click('Done');
  await page.sees(/can be compiled here/, '.compiling');
  assert.match((await page.texts('main')).join(), /12\.8, .*cuda-12\.8/);
});
