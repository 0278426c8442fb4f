<!-- @component What is going on in the background, in one line. -->
<script lang="ts">
  import { text } from '../messages';
  import { isChecking } from '../status';
  import type { View } from '../types';
  import StatusIcon from './StatusIcon.svelte';

  const { view }: { view: View } = $props();

  const work = $derived.by((): { label: string; percent?: number | null } | undefined => {
    const { check, selected } = view;
    if (view.adding_folder) return { label: text.activity.addingFolder };
    if (isChecking(view)) return { label: text.activity.check(check) };
    if (selected?.tests.task.state === 'running') return { label: text.activity.testing(selected.name) };
    if (selected?.files.state !== 'running') return undefined;
    return { label: text.activity.hashing(selected.name), percent: selected.files.percent };
  });

  /** That screen's own check does ask the package index. */
  const asksIndex = $derived(view.screen === 'before-install' && view.check.stage === 'done');
  const idle = $derived(asksIndex ? text.beforeInstall.idle : text.activity.check(view.check));
</script>

<div class="activity muted small" data-busy={!!work}>
  {#if work}<StatusIcon status="busy" size={14} silent />{/if}
  <p id="activity" role="status">{work?.label ?? idle}</p>
  {#if typeof work?.percent === 'number'}
    <progress max="100" value={work.percent} aria-labelledby="activity"></progress>
    <span aria-hidden="true">{text.activity.percent(work.percent)}</span>
  {/if}
</div>

<style>
  .activity {
    display: flex;
    align-items: center;
    gap: 0.6rem;
    min-height: 2.3rem;
  }
  span {
    white-space: nowrap;
  }
  progress {
    width: 11rem;
    height: 0.35rem;
  }
</style>
