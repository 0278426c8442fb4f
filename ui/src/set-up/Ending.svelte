<!-- @component Whether the packages work, and how to use them. -->
<script lang="ts">
  import { backend } from '../backend.svelte';
  import Banner from '../components/Banner.svelte';
  import Button from '../components/Button.svelte';
  import Disclosure from '../components/Disclosure.svelte';
  import Row from '../components/Row.svelte';
  import Section from '../components/Section.svelte';
  import { text } from '../messages';
  import { ask } from '../repairs/question.svelte';
  import type { SetUpPhase } from '../types';
  import Steps from './Steps.svelte';

  const { phase }: { phase: Extract<SetUpPhase, { is: 'done' }> } = $props();
  const { health, headline, summary, usage, tests, repair } = $derived(phase);
  const words = text.setUp;
</script>

<div class="card verdict">
  <Banner status={health} {headline} {summary}>
    <div class="buttons">
      {#if health === 'error'}
        <Button kind="primary" onclick={() => backend.send({ do: 'show', screen: 'check-up' })}>
          {words.toCheckUp}
        </Button>
      {/if}
      <Button onclick={() => backend.send({ do: 'set-up-another' })}>{words.another}</Button>
      {#if repair !== null}<Button onclick={() => ask('undo', repair)}>{words.undo}</Button>{/if}
    </div>
  </Banner>
</div>

{#if usage.length > 0}<Section title={words.usage}><Steps steps={usage} /></Section>{/if}

{#if tests.length > 0}
  <div class="card rows">
    <Disclosure title={words.tests}>
      {#each tests as { health, title, detail }, index (index)}<Row status={health} {title} {detail} />{/each}
    </Disclosure>
  </div>
{/if}

<style>
  .buttons {
    display: flex;
    flex-wrap: wrap;
    gap: 0.6rem;
    margin-top: 0.4rem;
  }
</style>
