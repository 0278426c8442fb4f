// Real add-ons that do not go with torch 2.8.0 from PyPI, each cured by one `fix` with no index but PyPI.

import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';

import { write } from '../support/environment.mjs';
import { assertNoError } from '../support/machine.mjs';
import { situationFor } from './situation.mjs';

/** Loads a package's libraries with every symbol bound, which its own import may leave out or forgive. */
const BIND = `
import ctypes, glob, importlib.util, os, sys, torch
folder = importlib.util.find_spec(sys.argv[1]).submodule_search_locations[0]
files = glob.glob(os.path.join(folder, sys.argv[2]))
assert files
for file in files:
    ctypes.CDLL(file, os.RTLD_NOW)
`;

const beside = (t, pin, options) => situationFor(t, { torch: true, install: ['--no-deps', pin], ...options });

function assertCures(situation, expected, { module = expected.culprit, libraries, version }) {
  return situation.assertCures(expected, () => {
    situation.python(BIND, module, libraries);
    const versions = situation.environment.versions();
    assert.match(versions[expected.culprit], version);
    assert.equal(versions.torch, '2.8.0');
  });
}

const mismatch = (culprit) => ({ cause: 'package-mismatch', culprit });

test('xformers for an older torch', (t) => {
  const situation = beside(t, 'xformers==0.0.29.post3');
  assertCures(situation, mismatch('xformers'), { libraries: '_C.so', version: /^0\.0\.32/ });
});

test("torchaudio for an older torch gets PyPI's, which is the same build", (t) => {
  const situation = beside(t, 'torchaudio==2.6.0', { installer: 'pip' });
  assertCures(situation, mismatch('torchaudio'), { libraries: 'lib/libtorchaudio.so', version: /^2\.8\.0$/ });
});

test('torchao for an older torch', (t) => {
  assertCures(beside(t, 'torchao==0.9.0'), mismatch('torchao'), { libraries: '_C.abi3.so', version: /^0\.13\./ });
});

test('torchcodec for a newer torch, with or without FFmpeg', (t) => {
  const situation = beside(t, 'torchcodec==0.10.0');
  situation.assertCures(mismatch('torchcodec'), () => {
    assert.match(situation.environment.versions().torchcodec, /^0\.7\./);
  });
});

for (const [gpu, cause] of [
  ['RTX 5090', 'arch-not-built'],
  ['RTX 4090', 'package-mismatch'],
]) {
  test(`bitsandbytes from before CUDA 12.8, on an ${gpu}`, (t) => {
    const situation = beside(t, 'bitsandbytes==0.43.3', { gpu, driver: '580.65.06' });
    const expected = { libraries: 'libbitsandbytes_cuda128.so', version: /^0\.(4[6-9]|[5-9]\d)\./ };
    assertCures(situation, { cause, culprit: 'bitsandbytes' }, expected);
  });
}

test('vLLM, with the torchaudio and xformers that it pins, after torch alone was upgraded', (t) => {
  const situation = situationFor(t, { torch: true });
  const overrides = write(path.join(situation.machine.home, 'overrides.txt'), 'torch==2.8.0\ntorchvision==0.23.0\n');
  situation.environment.pip('install', '--quiet', '--override', overrides, 'vllm==0.10.1.1');
  situation.assertCures(mismatch('torchaudio'), () => {
    situation.python(BIND, 'torchaudio', 'lib/libtorchaudio.so');
    situation.python(BIND, 'xformers', '_C.so');
    const { vllm, torch } = situation.environment.versions();
    assert.deepEqual([vllm, torch], ['0.10.2', '2.8.0']);
  });
});

test('add-ons that go with this torch raise no alarm', (t) => {
  const pins = [
    'torchaudio==2.8.0',
    'torchao==0.13.0',
    'torchcodec==0.7.0',
    'bitsandbytes==0.47.0',
    'nunchaku==0.16.1',
  ];
  const situation = situationFor(t, { torch: true, install: ['--no-deps', ...pins] });
  const scan = situation.machine.scan(...situation.target, '--quick');
  assertNoError(scan);
  assert.deepEqual(
    scan.findings.filter(({ severity }) => severity === 'warning'),
    [],
  );
});
