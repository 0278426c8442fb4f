import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { test } from 'node:test';

import { root } from '../../scripts/lib/run.mjs';

/** Runs a script on a machine whose only programs are these shell scripts. */
function runWith(programs, script, ...args) {
  const folder = mkdtempSync(path.join(tmpdir(), 'cudamedic-path-'));
  try {
    for (const [name, body] of Object.entries(programs)) {
      writeFileSync(path.join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
    }
    const options = { env: { PATH: folder }, encoding: 'utf8' };
    return spawnSync(process.execPath, [path.join(root, 'scripts', script), ...args], options);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const rust = (version) => ({ cargo: 'true', rustc: `echo rustc ${version}` });

for (const [machine, programs, advice] of [
  ['without Rust', {}, /^error: Rust \S+ or later is needed: install it from https:\/\/rustup\.rs/m],
  ['with an old Rust', rust('1.9.0'), /^error: .* this is 1\.9\.0: run `rustup update`/m],
  ['without apt or a compiler', rust('1.200.0'), /^error: install your distribution's .*: build-essential$/m],
]) {
  test(`npm start says what to do on a machine ${machine}`, () => {
    const { status, stderr } = runWith(programs, 'start.mjs');
    assert.equal(status, 1);
    assert.match(stderr, advice);
    assert.doesNotMatch(stderr, /^\s+at /m);
  });
}

test('only the missing packages are asked of apt, and its refusal is shown', () => {
  const apt = {
    sudo: 'exec "$@"',
    env: 'exec /usr/bin/env "$@"',
    'apt-get': 'echo "E: no space for $*" >&2; exit 100',
  };
  const present = { ...rust('1.200.0'), cc: '', 'c++': '', python3: '', zip: '' };
  const { status, stderr } = runWith({ ...apt, ...present }, 'package.mjs', 'installer');
  assert.equal(status, 1);
  assert.match(stderr, /^E: no space for .* install --yes --no-install-recommends gcc-mingw-w64-x86-64 nsis$/m);
});

test('npm test refuses an unknown stage, and lists the known ones', () => {
  const { status, stderr } = runWith({}, 'test.mjs', 'lnit');
  assert.equal(status, 1);
  assert.match(stderr, /no stage lnit; choose from all, lint, /);
});

test('npm run package refuses an unknown package, and lists the known ones', () => {
  const { status, stderr } = runWith({}, 'package.mjs', 'deb', 'rpm');
  assert.equal(status, 1);
  assert.match(stderr, /no package rpm; choose from installer, windows-wheel, deb, linux-wheel/);
});

test('the lock file ties nobody to one registry', () => {
  assert.doesNotMatch(readFileSync(path.join(root, 'package-lock.json'), 'utf8'), /"resolved":/);
});
