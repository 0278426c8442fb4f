<!-- @component What to set up, and where. -->
<script lang="ts">
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import { backend } from '../backend.svelte';
  import Button from '../components/Button.svelte';
  import Section from '../components/Section.svelte';
  import { text } from '../messages';
  import type { Offer, SetUpView } from '../types';

  const { setUp }: { setUp: SetUpView } = $props();
  const words = text.setUp;
  const offers = Object.keys(words.offers) as Offer[];
</script>

<Section title={words.what}>
  <div class="offers">
    {#each offers as offer (offer)}
      <label class="tick">
        <input
          type="checkbox"
          checked={setUp.ticked.includes(offer)}
          onchange={({ currentTarget }) =>
            backend.send({ do: 'tick-for-set-up', offer, ticked: currentTarget.checked })}
        />
        <span class="words">
          <strong>{words.offers[offer].name}</strong>
          <span class="muted small">{words.offers[offer].use}</span>
        </span>
      </label>
    {/each}
  </div>
</Section>

<Section title={words.where}>
  <div class="folder">
    <div class="words">
      <p>{setUp.folder ?? words.noFolder}</p>
      <p class="muted small">{words.folderHint}</p>
    </div>
    <Button
      icon={FolderOpen}
      kind={setUp.folder ? 'plain' : 'primary'}
      onclick={() => backend.send({ do: 'choose-set-up-folder' })}
    >
      {setUp.folder ? words.change : words.choose}
    </Button>
  </div>
</Section>

<style>
  .offers {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(15rem, 1fr));
    gap: 0.8rem 1rem;
    padding: 1rem;
  }
  .words {
    display: grid;
    flex: 1;
  }
  strong {
    font-weight: 600;
  }
  .folder {
    display: flex;
    align-items: center;
    gap: 1.2rem;
    padding: 0.8rem 1rem;
  }
</style>
