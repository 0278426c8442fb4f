// TensorFlow multiplies without cuDNN and without libdevice, so its test must do more than that.

import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { write } from '../support/environment.mjs';
import { GPUS, machineFor } from '../support/machine.mjs';
import { plainLibrary } from '../support/nvcc.mjs';
import { libraryBytes } from '../support/packages.mjs';

const standIn = (name) => readFileSync(new URL(`../support/stand-ins/${name}.py`, import.meta.url));

function setUp(t, version) {
  const machine = machineFor(t, { gpus: [GPUS.rtx3090], driver: '570.124.06' });
  const files = {
    'tensorflow/__init__.py': `${standIn('tensorflow')}\n__version__ = '${version}'\n`,
    'tensorflow/_driver.py': standIn('_driver'),
    'tensorflow/kernels.so': libraryBytes('_C.so', { sass: [86] }),
  };
  const environment = machine.venv().install({ name: 'tensorflow', version, files });
  environment.installWheel('numpy==1.26.4');
  const cuda = (machine.variables.CUDA_DIR = machine.folder('cuda'));
  const libdevice = write(path.join(cuda, 'nvvm/libdevice/libdevice.10.bc'));
  const cudnn = write(path.join(cuda, 'libcudnn.so.9'), readFileSync(plainLibrary({ name: 'libcudnn.so.9' })));
  machine.libraryPath.push(cuda);
  const operations = (wanted) => {
    const { tests } = machine.json('test', '--env', environment.path).snapshot.environments[0];
    return tests.filter(({ status }) => status === wanted).map(({ operation }) => operation);
  };
  return { libdevice, cudnn, operations };
}

test('its test fails without libdevice, and without cuDNN', (t) => {
  const { libdevice, cudnn, operations } = setUp(t, '2.20.0');
  assert.deepEqual(operations('passed').slice(-3), ['elementwise', 'convolution', 'compiled']);
  rmSync(libdevice);
  assert.deepEqual(operations('failed'), ['compiled']);
  rmSync(cudnn);
  assert.equal(operations('failed')[0], 'convolution');
});

test('before 2.11 it needs no libdevice', (t) => {
  const { libdevice, operations } = setUp(t, '2.10.1');
  rmSync(libdevice);
  assert.deepEqual(operations('passed').slice(-3), ['elementwise', 'convolution', 'compiled']);
});
