// The real window, through WebKit's WebDriver.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { machineFor } from '../support/machine.mjs';
import { scenarios, test, WORKING } from './scenarios.mjs';
import { eventually, startSessionBus } from './support/processes.mjs';
import { APP } from './support/programs.mjs';
import { openRealWindow } from './support/real-window.mjs';

scenarios(openRealWindow);

test('the page has its two commands, and none of the plugins', async (t) => {
  const page = await openRealWindow(t, machineFor(t, WORKING).env);
  await page.idle();
  const script = 'window.__TAURI_INTERNALS__.invoke(arguments[0], { options: {} }).then(arguments[1], arguments[1])';
  for (const command of ['plugin:dialog|save', 'plugin:event|listen', 'plugin:window|title']) {
    assert.match(await page.driver.executeAsyncScript(script, command), /not allowed/);
  }
});

test('the window opens with the size that it was closed with', async (t) => {
  const machine = machineFor(t, WORKING);
  const size = (page) => page.driver.executeScript('return [innerWidth, innerHeight]');
  const page = await openRealWindow(t, machine.env);
  await page.idle();
  page.xdotool('search', '--onlyvisible', '--name', '^cudamedic$', 'windowsize', '950', '640');
  await eventually(async () => assert.deepEqual(await size(page), [950, 640]));
  await page.close();

  const reopened = await openRealWindow(t, machine.env);
  await reopened.idle();
  assert.deepEqual(await size(reopened), [950, 640]);
});

test('a second start ends at once, and leaves the one window that is open', async (t) => {
  const machine = machineFor(t, WORKING);
  const bus = await startSessionBus(machine.folder('session'));
  t.after(bus.stop);
  const env = { ...machine.env, DBUS_SESSION_BUS_ADDRESS: bus.address };
  const page = await openRealWindow(t, env);
  await page.idle();

  const second = spawnSync(APP, { env: { ...env, DISPLAY: page.display, NO_AT_BRIDGE: '1' }, timeout: 120_000 });

  assert.equal(second.status, 0, String(second.stderr));
  await page.click('Known errors');
  await page.sees(/^Known errors$/, 'h1');
});

test('without a display it names the command line', () => {
  const { status, stderr } = spawnSync(APP, { env: {}, encoding: 'utf8' });
  assert.equal(status, 1);
  assert.match(stderr, /no display.*Run `cudamedic`/);
});
