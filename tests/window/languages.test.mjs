// The window in Chinese.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { By } from 'selenium-webdriver';
import { foundingMachine, healthyTwin } from '../support/founding.mjs';
import { torchStack } from '../support/index.mjs';
import { benchFor } from '../support/repairs.mjs';
import { save } from '../support/reports.mjs';
import { SLOW } from '../support/slow.mjs';
import { forTest, test } from './scenarios.mjs';
import { openInChromium } from './support/chromium.mjs';
import { copyText, pressControl } from './support/clipboard.mjs';
import { eventually } from './support/processes.mjs';
import { openRealWindow } from './support/real-window.mjs';

const CHINESE = { LANG: 'zh_CN.UTF-8' };
const ERROR = 'CUDA error: no kernel image is available for execution on the device';

/** The titles of the known errors, which are what programs print. */
const ENTRIES = new URL('../../kb/errors/', import.meta.url);
const MESSAGES = readdirSync(ENTRIES)
  .flatMap((file) => JSON.parse(readFileSync(new URL(file, ENTRIES), 'utf8')).entries)
  .map(({ title }) => title);

/** The texts, folded ones too, that hold three English words in a row and no Chinese. Commands and quotes may. */
const ENGLISH = `const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const found = [];
  while (walker.nextNode()) {
    const { data, parentElement } = walker.currentNode;
    const isProse = /[a-z]+ [a-z]+ [a-z]+/.test(data) && !/\\p{Script=Han}/u.test(data);
    if (isProse && !parentElement.closest('code, pre, samp, kbd') && !data.includes(arguments[0])) found.push(data);
  }
  return found`;

async function inspectChinese(page, name) {
  const english = await page.driver.executeScript(ENGLISH, ERROR);
  const untranslated = english.filter((words) => !MESSAGES.includes(words.trim()));
  assert.deepEqual(untranslated, [], name);
  await page.inspect(`zh-${name}`);
}

test("the real window follows the system's language, and remembers a switch", async (t) => {
  const { machine } = forTest(t, foundingMachine('ptx-too-new'));
  const page = await openRealWindow(t, { ...machine.env, ...CHINESE });
  await page.sees(/^检查完成/, '#activity');
  await page.verdict('有问题', /torchvision 无法/);
  await page.sees(/中文由模型翻译/, 'aside');
  await inspectChinese(page, 'finding');

  await page.click('English');
  await page.verdict('Problem', /torchvision can't run/);
  const settings = join(machine.home, '.local/share/cudamedic/settings.json');
  await eventually(() => assert.equal(JSON.parse(readFileSync(settings, 'utf8')).language, 'en'));
  await (await openRealWindow(t, { ...machine.env, ...CHINESE })).verdict('Problem');
});

test('a switch rewords all that is on show, on every screen', async (t) => {
  const hers = save(forTest(t, healthyTwin('ptx-too-new')).machine, 'hers.md', '--quick').file;
  const { machine } = forTest(t, foundingMachine('ptx-too-new'));
  const page = await openInChromium(t, machine.env);
  await page.idle();
  await page.click('Compare');
  await page.answerDialog(() => page.click('Open a report… A'), hers);
  await page.sees(/error points at/);
  await page.click('Explain error');
  await page.sees(/What to paste/);
  await copyText(page, `${ERROR}\nRTX 5080, torch 2.5.1+cu121`);
  await pressControl(page, 'v');
  await page.verdict('Problem');

  await page.click('简体中文');
  await page.verdict('有问题', /RTX 5080/);
  assert.equal(await page.driver.findElement(By.css('html')).getAttribute('lang'), 'zh-CN');
  assert.match(await page.driver.findElement(By.css('textarea')).getAttribute('value'), /^CUDA error/);
  await inspectChinese(page, 'explain');

  const screens = { 检查: /判断依据/, 核函数测试: /通过/, 修复记录: /还没有/, 对比: /与报错相关/, 已知报错: /例如/ };
  for (const [index, [name, content]] of Object.entries(screens).entries()) {
    await page.click(name);
    await page.sees(content, 'main');
    await inspectChinese(page, `screen-${index}`);
  }
  await page.click('检查');
  await page.click('保存报告');
  const report = 'return document.querySelector("iframe").contentDocument.body.innerText';
  await eventually(async () => assert.match(await page.driver.executeScript(report), /torchvision 无法/));
  await inspectChinese(page, 'share');
});

test('a repair and its undo are in Chinese from start to end', SLOW, async (t) => {
  const bench = benchFor(t, { double: true, packages: torchStack('cu126') });
  bench.machine.activate(bench.environment);
  const page = await openInChromium(t, { ...bench.machine.env, ...CHINESE });
  await page.sees(/^检查完成/, '#activity');
  await page.driver.findElement(By.css('.verdict button')).click();
  await page.sees(/自动完成/, '.fix.chosen');
  await inspectChinese(page, 'choose');
  await page.click('下一步');
  await page.sees(/之前不会有任何改动/);
  await inspectChinese(page, 'preview');
  await page.click('开始');
  await page.verdict('正常', /^已修复/);
  await inspectChinese(page, 'fixed');
  await page.click('撤销');
  await inspectChinese(page, 'undo');
  await page.click('撤销修复');
  await page.sees(/^已撤销/, 'dialog');
  await page.click('关闭');
  await page.click('修复记录');
  await page.sees(/以往的修复/);
  await inspectChinese(page, 'repairs');
});

test('a guided step is in Chinese', async (t) => {
  const { machine } = forTest(t, foundingMachine('large-parameters'));
  const page = await openInChromium(t, { ...machine.env, ...CHINESE });
  await page.sees(/^检查完成/, '#activity');
  await page.driver.findElement(By.css('.verdict button')).click();
  await page.click('下一步');
  await page.sees(/^第 1 步/, '.header p');
  await inspectChinese(page, 'step');
});

test('a switch keeps what is typed and what is open, and leaves no word behind', async (t) => {
  const { machine } = forTest(t, foundingMachine('ptx-too-new'));
  const page = await openInChromium(t, machine.env);
  await page.idle();
  const speaks = async (name, english) => {
    await page.click(english ? 'English' : '简体中文');
    await page.sees(english ? /Check-up/ : /检查/, 'aside');
    if (english) assert.doesNotMatch((await page.texts('main')).join(), /\p{Script=Han}/u, name);
    else await inspectChinese(page, name);
  };
  await page.click('How we know');
  await speaks('kept-open', false);
  await page.sees(/^判断依据/, 'details[open]');

  await page.click('修复记录');
  const field = await eventually(() => page.driver.findElement(By.css('main input')));
  await field.sendKeys('https://mirror.example/wh');
  await speaks('kept-typed', true);
  assert.equal(await field.getAttribute('value'), 'https://mirror.example/wh');

  await page.click('Explain error');
  await page.sees(/What to paste/);
  await speaks('kept-tips', false);
});
