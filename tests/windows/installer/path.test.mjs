// What installing and uninstalling do to the user's PATH.

import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { after, test } from 'node:test';

import { Windows } from '../../support/wine.mjs';
import { eventually } from '../../window/support/processes.mjs';
import { installFolder, setup, version } from './package.mjs';

const VARIABLES = 'HKEY_CURRENT_USER\\Environment';
const UNINSTALL_KEY = 'HKCU\\Software\\Microsoft\\Windows\\CurrentVersion\\Uninstall\\cudamedic';

const windows = new Windows();
after(() => windows.remove());
const folder = installFolder(windows);
const entry = `${folder}\\bin`;

const setPath = (value) => windows.setRegistry({ [VARIABLES]: { Path: value } });

/** Its type and its text; null when there is none. */
function storedPath() {
  const { stdout } = windows.run('reg', ['query', VARIABLES, '/v', 'Path']);
  return /^ {4}Path {4}(REG_\w+) {4}(.*)$/im.exec(stdout)?.slice(1) ?? null;
}

async function uninstall(from) {
  windows.output(`${from}\\uninstall.exe`, ['/S']);
  await eventually(() => assert.equal(windows.registry(UNINSTALL_KEY), null));
}

test("a PATH that is longer than NSIS's strings gets one entry, and then is as it was", async () => {
  const before = `${Array.from({ length: 300 }, (_, number) => `%USERPROFILE%\\tools\\number ${number}`).join(';')};`;
  setPath({ expand: before });

  windows.output(setup, ['/S']);
  windows.output(setup, ['/S']);
  assert.deepEqual(storedPath(), ['REG_EXPAND_SZ', `${before}${entry};`]);

  await uninstall(folder);
  assert.deepEqual(storedPath(), ['REG_EXPAND_SZ', before]);
});

test('a new terminal finds the command and nothing else, the entry follows a move, and no empty PATH is left', async () => {
  setPath(null);
  windows.output(setup, ['/S']);
  assert.equal(windows.output('cmd', ['/c', 'cudamedic --version']), `cudamedic ${version}\n`);
  assert.deepEqual(readdirSync(windows.toUnix(storedPath()[1])), ['cudamedic.exe']);

  windows.output(setup, ['/S', '/D=C:\\Tools']);
  assert.deepEqual(storedPath(), ['REG_EXPAND_SZ', 'C:\\Tools\\bin']);

  await uninstall('C:\\Tools');
  assert.equal(storedPath(), null);
});

test('an entry that the user had before is neither doubled nor taken out', async () => {
  const own = ['REG_SZ', `C:\\a;${entry};C:\\b`];
  setPath(own[1]);
  windows.output(setup, ['/S']);
  assert.deepEqual(storedPath(), own);
  await uninstall(folder);
  assert.deepEqual(storedPath(), own);
});

test('a PATH that cannot be read as text is left alone', () => {
  setPath(7);
  windows.output(setup, ['/S']);
  assert.deepEqual(storedPath(), ['REG_DWORD', '0x7']);
});
