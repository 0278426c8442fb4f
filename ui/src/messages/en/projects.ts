import type { FileDiff } from '../../types';
import { count, number } from './formats';

export const projects = {
  files: {
    heading: 'Files of yours that change',
    hint: 'So that the fix lasts. Undo puts them back too.',
    title(name: string, { is_new: isNew, added, removed }: FileDiff): string {
      if (isNew) return `${name} (new)`;
      return `${name} (${count(added, 'line', 'lines')} added, ${number(removed)} removed)`;
    },
  },
};
