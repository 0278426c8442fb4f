// A repair, an undo or the finishing of a repair is killed. `SEED=anything` tries other moments.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { sample } from '../support/mishap.mjs';
import { torchRehearsal } from '../support/recovery.mjs';
import { assertStatus } from '../support/repairs.mjs';
import { SLOW } from '../support/slow.mjs';
import { assertSameTree } from '../support/tree.mjs';

function kill(rehearsal, args, call) {
  const { signal, stderr } = rehearsal.run(args, 'kill', call);
  assert.equal(signal, 'SIGKILL', stderr);
}

/** Kills a repair half-way through its changes. */
function interrupt(rehearsal) {
  const swaps = rehearsal.swaps(rehearsal.fixCalls);
  kill(rehearsal, rehearsal.fix, swaps[swaps.length >> 1]);
}

test('at each step of the journal', (t) => {
  const rehearsal = torchRehearsal(t);
  rehearsal.each(rehearsal.journalSteps(rehearsal.fixCalls), (call, turn) => {
    kill(rehearsal, rehearsal.fix, call);
    rehearsal.recover({ finish: turn % 3 === 0 });
  });
  for (const state of ['abandoned', 'interrupted', 'done']) assert.ok(rehearsal.seen[state], `never ${state}`);
});

test('at random moments', SLOW, (t) => {
  const rehearsal = torchRehearsal(t);
  rehearsal.each(sample(rehearsal.fixCalls, 50, 'killed'), (call, turn) => {
    kill(rehearsal, rehearsal.fix, call);
    rehearsal.recover({ finish: turn % 3 === 0 });
  });
});

test('while it is undone', (t) => {
  const rehearsal = torchRehearsal(t);
  const { undoCalls } = rehearsal;
  rehearsal.each([...rehearsal.journalSteps(undoCalls), ...sample(undoCalls, 12, 'undone')], (call, turn) => {
    assertStatus(rehearsal.bench.run(rehearsal.fix), 0);
    kill(rehearsal, rehearsal.undo, call);
    rehearsal.recover({ finish: turn % 4 === 0 });
  });
  assert.ok(rehearsal.seen['half-undone']);
});

test('again, while it is finished', SLOW, (t) => {
  const rehearsal = torchRehearsal(t);
  interrupt(rehearsal);
  const calls = rehearsal.callsOf(rehearsal.fix);
  rehearsal.recover();
  rehearsal.each(sample(calls, 10, 'finished'), (call, turn) => {
    interrupt(rehearsal);
    kill(rehearsal, rehearsal.fix, call);
    rehearsal.recover({ finish: turn % 2 === 0 });
  });
});

test('the next fix offers to finish or undo, and finishes without the index', (t) => {
  const rehearsal = torchRehearsal(t);
  const { bench } = rehearsal;
  interrupt(rehearsal);
  bench.index.fail('off');

  bench.assertStops([], 2, /finish.*undo|undo.*finish/i);
  bench.assertStops(['--dry-run'], 1);
  assertStatus(bench.run(['repairs', '--delete', bench.repairs()[0].id]), 2);
  assertStatus(bench.fix('--yes'), 0);

  assertSameTree(bench.files(), rehearsal.after);
  assert.equal(rehearsal.recover(), 'done');
});
