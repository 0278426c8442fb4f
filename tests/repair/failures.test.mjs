// The index, the disk or the user stops a repair. `SEED=anything` tries other moments.

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { torchStack } from '../support/index.mjs';
import { sample } from '../support/mishap.mjs';
import { torchRehearsal } from '../support/recovery.mjs';
import { assertStatus, benchFor, until } from '../support/repairs.mjs';
import { variants } from '../support/slow.mjs';
import { assertSameTree } from '../support/tree.mjs';

for (const installer of variants('uv', 'pip')) {
  describe(`with ${installer}`, () => {
    test('an index that breaks off, lies or is away changes nothing, and a later try works', (t) => {
      const bench = benchFor(t, { installer, packages: torchStack('cpu') });
      const before = bench.files();
      const said = {
        cut: /connection broke off/,
        corrupt: /incomplete or damaged/,
        off: /no connection to 127\.0\.0\.1/,
      };
      for (const [fault, words] of Object.entries(said)) {
        bench.index.fail(fault, 'torchvision');
        assert.doesNotMatch(bench.assertStops(['--yes'], 1, words), /said:/);
        assert.deepEqual(
          bench.states().filter((state) => state !== 'rolled-back'),
          [],
        );
      }
      bench.index.mend();
      assertStatus(bench.fix('--yes'), 0);
      bench.assertUndoes(before);
    });

    for (const signal of ['SIGINT', 'SIGKILL']) {
      test(`${signal} ends a stalled download, and the installer with it`, async (t) => {
        const bench = benchFor(t, { installer, packages: torchStack('cpu') });
        const before = bench.files();
        bench.index.fail('stall', 'torch-');
        const { child, ended } = bench.start(['fix', ...bench.target, '--yes']);
        await until(() => bench.index.stalled() > 0, 'the download');

        child.kill(signal);
        assert.notEqual((await ended).status, 0);
        await until(() => bench.index.stalled() === 0, 'the installer end');

        assert.deepEqual(bench.states(), [signal === 'SIGINT' ? 'rolled-back' : 'abandoned']);
        if (signal === 'SIGKILL') bench.assertUndoes(before);
        assertSameTree(bench.files(), before);
      });
    }
  });
}

test('Ctrl-C among the changes rolls them back', (t) => {
  const rehearsal = torchRehearsal(t);
  rehearsal.each(sample(rehearsal.swaps(rehearsal.fixCalls).slice(0, -2), 4, 'interrupt'), (call) => {
    assertStatus(rehearsal.run(rehearsal.fix, 'interrupt', call), 1);
    assert.equal(rehearsal.recover(), 'rolled-back');
  });
});

test('a step that fails rolls back by itself', (t) => {
  const rehearsal = torchRehearsal(t);
  rehearsal.each(sample(rehearsal.swaps(rehearsal.fixCalls), 8, 'error'), (call) => {
    assertStatus(rehearsal.run(rehearsal.fix, 'error', call), 1, /Input\/output error/);
    assert.equal(rehearsal.recover(), 'rolled-back');
  });
});

test('a disk that fills up is named, and an undo restores every byte once there is room', (t) => {
  const rehearsal = torchRehearsal(t);
  const needSpace = rehearsal.fixCalls.filter(({ call }) => ['create', 'write', 'mkdir', 'copy'].includes(call));
  rehearsal.each(sample(needSpace, 20, 'full'), (call, turn) => {
    const result = rehearsal.run(rehearsal.fix, 'full', call);
    const state = rehearsal.recover({ finish: turn % 2 === 0 });
    if (result.status === 0) assert.equal(state, 'done');
    else assert.match(result.stdout + result.stderr, /full|space/i);
  });
});

test('an undo on a full disk can be run again', (t) => {
  const rehearsal = torchRehearsal(t);
  rehearsal.each(sample(rehearsal.undoCalls, 6, 'full'), (call) => {
    assertStatus(rehearsal.bench.run(rehearsal.fix), 0);
    const { status } = rehearsal.run(rehearsal.undo, 'full', call);
    if (status === 0) assertSameTree(rehearsal.files(), rehearsal.before);
    rehearsal.recover();
  });
});
