// Requirements files and launchers that would bring a fault back: the user's own are edited, and others are named.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { write } from '../support/environment.mjs';
import { torchStack } from '../support/index.mjs';
import { assertStatus, benchFor } from '../support/repairs.mjs';
import { tree } from '../support/tree.mjs';

function benchBeside(t, files) {
  const bench = benchFor(t, { folder: 'project/venv', packages: torchStack('cu126') });
  const folder = path.dirname(bench.environment.path);
  for (const [name, content] of Object.entries(files(bench.index.url))) write(path.join(folder, name), content);
  return { bench, folder, read: (name) => readFileSync(path.join(folder, name)) };
}

const utf16 = (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');

test("the pins in the user's own file move with the packages, as PowerShell saved it", (t) => {
  const frozen = (url, variant, torch, nvtx) =>
    `# frozen\n--extra-index-url ${url}/whl/${variant}\nnumpy==1.26.4\nnvidia-nvtx-cu12==${nvtx}\n` +
    `torch==${torch}  # for the model\ntorchvision\n`;
  const hashed = 'torch==2.8.0+cu126 \\\n    --hash=sha256:00\n';
  const { bench, folder, read } = benchBeside(t, (url) => ({
    'requirements.txt': utf16(frozen(url, 'cu126', '2.8.0+cu126', '12.6.77')),
    'requirements-docs.txt': 'torch>=2\n',
    'requirements-locked.txt': hashed,
  }));
  const files = () => tree(folder, { skip: /\.lock$/ });
  const before = files();

  assertStatus(bench.fix('--yes'), 0, /requirements-locked\.txt asks for torch==2\.8\.0\+cu126/);

  assert.deepEqual(read('requirements.txt'), utf16(frozen(bench.index.url, 'cu128', '2.8.0', '12.8.90')));
  assert.deepEqual([`${read('requirements-docs.txt')}`, `${read('requirements-locked.txt')}`], ['torch>=2\n', hashed]);
  const repaired = bench.environment.versions();
  bench.environment.pip('install', '--index-strategy=unsafe-best-match', '-r', path.join(folder, 'requirements.txt'));
  assert.deepEqual(bench.environment.versions(), repaired);
  bench.assertUndoes(before, files);
});

test("A1111's launcher gets the new build, and an extension's pin is named", (t) => {
  const pin = 'torch==2.8.0+cu126\n';
  const { bench, read } = benchBeside(t, () => ({
    'webui-user.sh': '#!/bin/bash\nexport TORCH_COMMAND="pip install torch==2.1.2"\n',
    'extensions/faces/requirements.txt': pin,
  }));
  assert.match(
    bench.scan().findings[0].fixes[0].cautions.join(),
    /extensions\/faces\/requirements\.txt asks for torch==/,
  );

  assertStatus(bench.fix('--yes'), 0);

  const command = `pip install torch==2.8.0+cu128 torchvision==0.23.0+cu128 --extra-index-url ${bench.index.url}/whl/cu128`;
  assert.equal(`${read('webui-user.sh')}`, `#!/bin/bash\nexport TORCH_COMMAND="${command}"\n`);
  assert.equal(`${read('extensions/faces/requirements.txt')}`, pin);
});
