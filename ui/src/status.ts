// The readings of a view that several components share.
import { text } from './messages';
import type { Finding, Health, Overview, Repair, Selected, Tests, View } from './types';

/** What a status icon can show. */
export type Status = Health | 'note' | 'busy';

export function isChecking({ check }: View): boolean {
  return check.stage !== 'done' && check.stage !== 'failed';
}

/** The finding that the headline is about. */
export function verdictOf(overview: Overview): Finding | undefined {
  const [first] = overview.findings;
  return first?.severity === 'note' ? undefined : first;
}

/** A program's own fault stops it, but nothing on the computer is broken. */
export function statusOf({ severity, cause }: Finding): Status {
  return severity === 'error' && cause === 'not-environment' ? 'warning' : severity;
}

/** For these there is nothing on this computer to mend. */
const NO_REPAIR: Finding['cause'][] = [
  'no-nvidia-gpu',
  'not-environment',
  'other-python',
  'other-machine',
  'unexplained',
];

/** A note needs no fixing. */
export function fixLabel({ severity, cause, fixes }: Finding): string {
  const hasNoRepair = NO_REPAIR.includes(cause) && fixes.every((fix) => fix.actions.length === 0);
  return severity === 'note' || hasNoRepair ? text.actions.seeOptions : text.actions.fixIt;
}

/** Whether the selected environment has something to test, and its Python has not been started. */
export function awaitsTest({ selected, check }: View): boolean {
  return check.stage === 'done' && !!selected?.has_gpu_packages && selected.tests.task.state === 'not-started';
}

export function canUndo({ state }: Repair): boolean {
  return state === 'done' || state === 'interrupted' || state === 'half-undone' || state === 'abandoned';
}

export function describeFiles({ files, files_checked, files_changed }: Selected): { status: Status; detail: string } {
  if (files.state === 'not-started') return { status: 'unknown', detail: text.checks.waiting };
  if (files.state === 'running') return { status: 'busy', detail: text.checks.filesRunning };
  if (files.state === 'failed') return { status: 'warning', detail: text.checks.failed(files.reason) };
  // Whether a difference matters is for the findings to say.
  if (files_changed > 0) return { status: 'note', detail: text.checks.filesChanged(files_changed) };
  if (files_checked === 0) return { status: 'unknown', detail: text.checks.filesUnrecorded };
  return { status: 'good', detail: text.checks.filesWhole(files_checked) };
}

function countTests({ lines }: Tests): Record<Health, number> {
  const counts = { good: 0, warning: 0, error: 0, unknown: 0 };
  for (const line of lines) counts[line.health] += 1;
  return counts;
}

export function testsStatus(tests: Tests): Status {
  if (tests.task.state === 'running') return 'busy';
  if (tests.task.state === 'failed') return 'warning';
  if (countTests(tests).error > 0) return 'error';
  return tests.launched ? 'good' : 'unknown';
}

export function testsSummary(tests: Tests): string {
  const { task, lines } = tests;
  if (task.state === 'not-started') return text.checks.notTested;
  if (task.state === 'running') return text.checks.running;
  if (task.state === 'failed') return text.checks.failed(task.reason);
  if (lines.length === 0) return text.checks.nothingRan;
  return text.checks.tally(countTests(tests));
}
