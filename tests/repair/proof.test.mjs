// "Fixed" needs the test of the package that was at fault. torch passes throughout, and proves nothing of it.

import assert from 'node:assert/strict';
import { truncateSync } from 'node:fs';
import { test } from 'node:test';

import { torchStack } from '../support/index.mjs';
import { libraryBytes } from '../support/packages.mjs';
import { assertStatus, benchFor } from '../support/repairs.mjs';

/** Repairs a damaged copy of a package with this `__init__.py`. */
function repair(t, name, python, ...flags) {
  const files = { [`${name}/__init__.py`]: python };
  for (const library of ['_C.so', '_more.so']) files[`${name}/${library}`] = libraryBytes(library, { sass: [120] });
  const addon = { name, version: '1.0', files };
  const bench = benchFor(t, { double: true, packages: [...torchStack('cu128'), addon] });
  bench.index.publish([addon]);
  truncateSync(bench.environment.file(`${name}/_C.so`), 4096);
  return bench.fix('--yes', ...flags);
}

test('a repaired package that imports is fixed', (t) => {
  const { result, report } = JSON.parse(assertStatus(repair(t, 'ops', '', '--json'), 0));
  assert.equal(result.verdict, 'fixed');
  assert.equal(report.snapshot.environments[0].tests.at(-1).package, 'ops');
});

test('one that fails its test is not', (t) => {
  const { status, stdout } = repair(t, 'ops', 'raise ImportError("no")', '--json');
  assert.deepEqual([status, JSON.parse(stdout).result.finding.culprit], [1, 'ops']);
});

test('one whose test does not suit it is named as not checked', (t) => {
  const printed = assertStatus(repair(t, 'bitsandbytes', ''), 0, /bitsandbytes itself could not be tested/);
  assert.doesNotMatch(printed, /✓ Fixed/);
});
