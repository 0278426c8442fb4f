import type { Mirror, RepairOutcome, RepairState } from '../../types';
import { bytes, count, moment, number } from './formats';

export const repairs = {
  interrupted: {
    interrupted: {
      headline: 'A repair was interrupted',
      summary: 'It stopped half-way, so your program may not work until you finish it or undo it.',
    },
    'half-undone': {
      headline: 'An undo was interrupted',
      summary: 'Some files are not back yet, so your program may not work until it is finished.',
    },
    abandoned: {
      headline: 'A repair stopped before it changed anything',
      summary: 'Only its downloads are left, and they can be removed.',
    },
    finish: 'Finish',
    actions: { 'half-undone': 'Finish the undo', abandoned: 'Remove the downloads' },
  },
  undo: {
    action: 'Undo',
    question: 'Undo this repair?',
    questionHint: 'All that it replaced is put back exactly, so the problem that it cured comes back too.',
    questionHintCutOff: 'All that it had changed so far is put back exactly.',
    after: 'After the undo',
    confirm: 'Undo the repair',
    running: 'Putting everything back…',
    runningHint: 'This needs no download.',
    changed: 'This would overwrite later changes',
    changedHint: (total: number) =>
      `${count(total, 'item has', 'items have')} changed since the repair. Nothing is undone yet. If you go on, a copy of each overwritten file is kept.`,
    more: (total: number) => `and ${number(total)} more`,
    overwrite: 'Overwrite and undo',
    done: 'Undone',
    doneHint: 'Everything is as it was before the repair.',
    partly: 'Undone, but not everything is as it was',
    partlyHint: 'These still differ from what they were before the repair.',
    failed: 'The repair could not be undone',
  },
  repairs: {
    intro: 'What cudamedic has changed on this computer, and how to take it back.',
    past: 'Past repairs',
    kept: (total: number) => `Their backups take ${bytes(total)}`,
    none: 'No repairs yet',
    noneHint: 'When the check-up finds a problem, “Fix it” starts one.',
    facts: (started: string, environment: string | null) => [moment(started), environment].filter(Boolean).join(' · '),
    standing(standing: RepairState | RepairOutcome, backup: number): string {
      const name = {
        running: 'Running',
        abandoned: 'Stopped before any change',
        interrupted: 'Interrupted half-way',
        'half-undone': 'Its undo was interrupted',
        done: 'Made, but not checked',
        'rolled-back': 'Stopped, with everything put back',
        undone: 'Undone',
        unreadable: "Can't be read",
        fixed: 'Fixed',
        unverified: 'Made, but not proven',
        'not-fixed': 'Made, but it did not help',
        reverted: 'No longer in effect: the old packages are back',
        outdated: 'Its packages have changed since',
      }[standing];
      return backup > 0 ? `${name} · ${bytes(backup)} backup` : name;
    },
    details: 'Details',
    reason: (headline: string) => `The problem was: ${headline}`,
    overwritten: (folder: string) => `The files that the undo overwrote are kept in ${folder}`,
    environmentGone:
      'Its environment has been moved or deleted. Move it back to undo the repair, or delete the repair.',
    edits: 'Its backup has the only copy of files that you had edited.',
    delete: 'Delete',
    deleteQuestion: 'Delete this repair from the list?',
    deleteHint(state: RepairState, backup: number): string {
      const frees = backup > 0 ? `This frees ${bytes(backup)}. ` : '';
      if (state === 'interrupted' || state === 'half-undone') {
        return `${frees}It stopped half-way, and without its backup it can never be finished or undone.`;
      }
      return state === 'done'
        ? `${frees}What it changed stays as it is, and can never be undone.`
        : `${frees}Your packages and settings are not touched.`;
    },
    deleteOverwritten: (folder: string) => `The files that the undo overwrote, in ${folder}, are deleted too.`,
    deleteEdits: 'Your edits to these files are lost with it:',
    deleteLost: (folder: string) =>
      `Its backup was kept in ${folder}, which is no longer there. If you moved that environment, move it back first, or the backup stays inside it.`,
    deleteConfirm: 'Delete for good',
  },
  mirror: {
    title: 'Downloads',
    offer: 'Download PyTorch from a mirror',
    label: "The address of a mirror, if PyTorch's own site is slow or blocked for you",
    save: 'Save',
    source({ url, overridden_by }: Mirror): string {
      if (overridden_by)
        return `PyTorch comes from ${overridden_by}, because the variable CUDAMEDIC_TORCH_INDEX says so.`;
      return url
        ? `PyTorch comes from ${url}. Empty the box to go back to its own site.`
        : 'PyTorch comes from https://download.pytorch.org/whl. Use only a mirror that you trust.';
    },
  },
};
