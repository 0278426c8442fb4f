import type { repairs as english } from '../en/repairs';
import { bytes, moment, number } from './formats';

export const repairs: typeof english = {
  interrupted: {
    interrupted: { headline: '有一次修复被中断了', summary: '它停在了中途，在完成或撤销之前，你的程序可能无法运行。' },
    'half-undone': {
      headline: '有一次撤销被中断了',
      summary: '有些文件还没有还原，在完成之前，你的程序可能无法运行。',
    },
    abandoned: { headline: '有一次修复在改动之前就停止了', summary: '只留下了下载的文件，可以删除。' },
    finish: '继续完成',
    actions: { 'half-undone': '完成撤销', abandoned: '删除下载的文件' },
  },
  undo: {
    action: '撤销',
    question: '撤销这次修复？',
    questionHint: '它替换过的内容都会原样还原，所以它解决的问题也会再次出现。',
    questionHintCutOff: '它已经改动的内容都会原样还原。',
    after: '撤销之后',
    confirm: '撤销修复',
    running: '正在全部还原…',
    runningHint: '这不需要下载。',
    changed: '这会覆盖后来的改动',
    changedHint: (total) =>
      `修复之后有 ${number(total)} 项内容发生了变化。现在还没有撤销任何东西。如果继续，每个被覆盖的文件都会留一份副本。`,
    more: (total) => `另有 ${number(total)} 项`,
    overwrite: '覆盖并撤销',
    done: '已撤销',
    doneHint: '一切都和修复之前一样。',
    partly: '已撤销，但并非一切都和之前一样',
    partlyHint: '这些内容仍然与修复之前不同。',
    failed: '无法撤销这次修复',
  },
  repairs: {
    intro: 'cudamedic 在这台电脑上改动过什么，以及如何还原。',
    past: '以往的修复',
    kept: (total) => `备份共占用 ${bytes(total)}`,
    none: '还没有修复记录',
    noneHint: '检查发现问题时，点“修复”即可开始。',
    facts: (started, environment) => [moment(started), environment].filter(Boolean).join(' · '),
    standing(standing, backup) {
      const name = {
        running: '正在进行',
        abandoned: '在改动之前停止',
        interrupted: '中途被中断',
        'half-undone': '撤销时被中断',
        done: '已完成，但没有检查',
        'rolled-back': '已停止，并全部还原',
        undone: '已撤销',
        unreadable: '无法读取',
        fixed: '已修复',
        unverified: '已完成，但未能证实',
        'not-fixed': '已完成，但没有效果',
        reverted: '已失效：旧的软件包又被装了回来',
        outdated: '相关软件包此后又有变动',
      }[standing];
      return backup > 0 ? `${name} · 备份 ${bytes(backup)}` : name;
    },
    details: '详情',
    reason: (headline) => `当时的问题：${headline}`,
    overwritten: (folder) => `撤销时覆盖的文件保存在 ${folder}`,
    environmentGone: '它的环境已被移动或删除。要撤销这次修复，请把环境移回原处；也可以删除这次修复。',
    edits: '你修改过的文件，只有它的备份里还有副本。',
    delete: '删除',
    deleteQuestion: '从列表中删除这次修复？',
    deleteHint(state, backup) {
      const frees = backup > 0 ? `这会释放 ${bytes(backup)}。` : '';
      if (state === 'interrupted' || state === 'half-undone') {
        return `${frees}它停在了中途，没有备份就再也无法完成或撤销。`;
      }
      return state === 'done' ? `${frees}它的改动会保持原样，但再也无法撤销。` : `${frees}你的软件包和设置不受影响。`;
    },
    deleteOverwritten: (folder) => `${folder} 中撤销时覆盖的文件也会被删除。`,
    deleteEdits: '你对这些文件的修改会随之丢失：',
    deleteLost: (folder) =>
      `它的备份保存在 ${folder}，但那里已不存在。如果你移动了那个环境，请先移回原处，否则备份会一直留在里面。`,
    deleteConfirm: '永久删除',
  },
  mirror: {
    title: '下载',
    offer: '从镜像源下载 PyTorch',
    label: '镜像源的地址（PyTorch 官网很慢或无法访问时使用）',
    save: '保存',
    source({ url, overridden_by }) {
      if (overridden_by) return `PyTorch 从 ${overridden_by} 下载，这是环境变量 CUDAMEDIC_TORCH_INDEX 指定的。`;
      return url
        ? `PyTorch 从 ${url} 下载。清空输入框即可改回官网。`
        : 'PyTorch 从 https://download.pytorch.org/whl 下载。请只使用你信任的镜像源。';
    },
  },
};
