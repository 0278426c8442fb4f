<!-- @component The top of the check-up: one sentence and one button. -->
<script lang="ts">
  import { backend } from '../backend.svelte';
  import Banner from '../components/Banner.svelte';
  import Button from '../components/Button.svelte';
  import { text } from '../messages';
  import { awaitsTest, fixLabel, verdictOf } from '../status';
  import type { View } from '../types';

  const SLOW_AFTER_MS = 8000;

  const { view }: { view: View } = $props();
  const { check, overview, selected } = $derived(view);
  const stage = $derived(check.stage);
  const finding = $derived(overview && verdictOf(overview));
  /** Then the offer to finish or undo that repair comes first. */
  const isHalfChanged = $derived(view.repairs?.some(({ state }) => state === 'interrupted' || state === 'half-undone'));

  let slow = $state(false);
  $effect(() => {
    if (stage !== 'driver' && stage !== 'kernels') return undefined;
    const timer = setTimeout(() => (slow = true), SLOW_AFTER_MS);
    return () => {
      clearTimeout(timer);
      slow = false;
    };
  });

  const banner = $derived.by(() => {
    if (check.stage === 'failed') {
      return { status: 'warning', headline: text.verdict.failed, summary: check.reason } as const;
    }
    if (overview) {
      const { pending, health, headline, summary } = overview;
      return { status: pending ? 'busy' : health, headline, summary } as const;
    }
    return { status: 'busy', headline: text.verdict.checking, summary: text.activity.check(check) } as const;
  });
</script>

<Banner {...banner}>
  {#if stage === 'failed'}
    <p class="muted">{text.verdict.failedAdvice}</p>
  {:else if !overview || (overview.pending && stage !== 'done')}
    <p class="muted">{slow ? text.verdict.slow : text.verdict.checkingHint}</p>
  {:else if finding}
    {#if finding.to_settle}<p>{text.finding.toSettle(finding.to_settle)}</p>{/if}
    {#if finding.fixes.length > 0}
      <div class="action">
        <Button
          kind={isHalfChanged ? 'plain' : 'primary'}
          onclick={() => backend.send({ do: 'open-wizard', id: finding.id })}
        >
          {fixLabel(finding)}
        </Button>
      </div>
    {/if}
  {:else if !selected}
    <div class="action">
      <Button kind="primary" onclick={() => backend.send({ do: 'add-folder' })}>{text.actions.addFolder}</Button>
      <p class="muted small">{text.verdict.noEnvironment}</p>
    </div>
    <div class="action">
      <Button onclick={() => backend.send({ do: 'show', screen: 'set-up' })}>{text.setUp.title}</Button>
      <p class="muted small">{text.setUp.invitation}</p>
    </div>
  {:else if !selected.has_gpu_packages}
    <div class="action">
      <Button kind="primary" onclick={() => backend.send({ do: 'set-up-selected' })}>{text.setUp.title}</Button>
      <p class="muted small">{text.setUp.invitationHere}</p>
    </div>
  {:else if awaitsTest(view)}
    {#if selected.last_passed}<p>{text.verdict.lastPassed(selected.last_passed)}</p>{/if}
    <div class="action">
      <Button kind="primary" onclick={() => backend.send({ do: 'test-environment' })}>{text.actions.testIt}</Button>
      <p class="muted small">{text.verdict.untested}</p>
    </div>
  {:else if selected.tests.task.state === 'running'}
    <div class="action"><p class="muted">{text.activity.testing(selected.name)}</p></div>
  {/if}
</Banner>

<style>
  .action {
    display: flex;
    align-items: center;
    gap: 1rem;
    min-height: 2.3rem;
    margin-top: 0.4rem;
  }
</style>
