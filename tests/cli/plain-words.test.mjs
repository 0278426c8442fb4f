// The answer to a pasted error reads plainly, however little the paste tells.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { machineFor } from '../support/machine.mjs';

const explain = (t, input, ...flags) => machineFor(t).run(['explain', '-', ...flags], { input }).stdout;

test('in Chinese a GPU that is not named is "this GPU", and not GPUs at large', (t) => {
  const error = 'RuntimeError: CUDA error: no kernel image is available for execution on the device';
  const words = explain(t, error, '--json', '--language', 'zh-CN');
  const summaries = JSON.parse(words).findings.map(({ summary }) => summary);
  assert.match(summaries.join(), /不支持这块 GPU/);
  assert.doesNotMatch(summaries.join(), /不支持 ?GPU/);
});

test('a mangled C++ name is shown only with --verbose', (t) => {
  const library = '/v/lib/python3.11/site-packages/flash_attn_2_cuda.cpython-311-x86_64-linux-gnu.so';
  const error = `ImportError: ${library}: undefined symbol: _ZN3c105ErrorC2ENS_14SourceLocationESs`;
  const brief = explain(t, error);
  assert.match(brief, /flash-attn was compiled for another version of torch/);
  assert.doesNotMatch(brief, /_ZN3c10/);
  assert.match(explain(t, error, '--verbose'), /_ZN3c10/);
});
