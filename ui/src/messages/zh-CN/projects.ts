import type { projects as english } from '../en/projects';
import { number } from './formats';

export const projects: typeof english = {
  files: {
    heading: '将被修改的文件',
    hint: '这样修复才能持久。撤销时也会还原它们。',
    title(name, { is_new: isNew, added, removed }) {
      if (isNew) return `${name}（新建）`;
      return `${name}（新增 ${number(added)} 行，删除 ${number(removed)} 行）`;
    },
  },
};
