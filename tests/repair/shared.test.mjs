// A Python that is no venv shares its packages with others, which the preview names.

import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';

import { output } from '../../scripts/lib/run.mjs';
import { Environment } from '../support/environment.mjs';
import { BYSTANDERS, indexFor, torchFamily } from '../support/index.mjs';
import { GPUS, machineFor } from '../support/machine.mjs';
import { Bench, whatIf } from '../support/repairs.mjs';

const SITE = 'lib/python3.11/site-packages';

function basePython(t) {
  const index = indexFor(t).publishTorch();
  const machine = index.serve(machineFor(t));
  const environment = machine.conda();
  BYSTANDERS.forEach((it) => environment.install(it));
  return new Bench(t, { machine, index, environment, whatIf: whatIf(GPUS.rtx5080) });
}

const below = (prefix) => new Environment(prefix, path.join(prefix, SITE));

test("the venvs that import a Python's torch are named, and one with add-ons of its own is a loss", (t) => {
  const bench = basePython(t);
  const [torch, torchvision] = torchFamily('cpu');
  bench.environment.install(torch);
  const venv = (name, ...flags) => {
    const prefix = path.join(bench.machine.home, name, '.venv');
    output(path.join(bench.environment.path, 'bin/python'), ['-B', '-m', 'venv', '--without-pip', ...flags, prefix]);
    return below(prefix);
  };
  venv('bare', '--system-site-packages');
  venv('vision', '--system-site-packages').install(torchvision);
  venv('own-torch', '--system-site-packages').install(torch);
  venv('closed').install(torchvision);

  const { losses, cautions } = bench.preview().preview;

  const venvs = (sentences) => sentences.flatMap((it) => it.match(/[\w-]+(?=\/\.venv)/g) ?? []);
  assert.deepEqual([venvs(losses), venvs(cautions)], [['vision'], ['bare']]);
  assert.match(losses.join(), /imports torch from this Python.*Its own torchvision may stop working/);
});

test('another build in the personal folder, which other Pythons import from, is a loss', (t) => {
  const bench = basePython(t);
  below(path.join(bench.machine.home, '.local')).install(torchFamily('cpu')[0]);
  assert.match(bench.preview().preview.losses.join(), /torch is exchanged in your personal package folder/);
});
