<!-- @component The lines of one file that a repair changes. Each has its sign, so that colour is not all that tells them apart. -->
<script lang="ts">
  import Disclosure from '../components/Disclosure.svelte';
  import { text } from '../messages';
  import type { FileDiff } from '../types';

  const { file }: { file: FileDiff } = $props();
  const name = $derived(file.path.split(/[\\/]/).at(-1) ?? file.path);
  /** The numbers of a hunk mean nothing to a reader, and the first hunk needs no line above it. */
  const lines = $derived(file.diff.trimEnd().split('\n').slice(1));
</script>

<Disclosure title={text.files.title(name, file)} open={!file.is_generated}>
  <p class="muted small path">{file.path}</p>
  <div class="diff">
    {#each lines as line, index (index)}
      {#if line.startsWith('@@')}
        <hr />
      {:else if line.startsWith('+')}
        <ins><span>+</span>{line.slice(1)}</ins>
      {:else if line.startsWith('-')}
        <del><span>−</span>{line.slice(1)}</del>
      {:else}
        <div><span></span>{line.slice(1)}</div>
      {/if}
    {/each}
  </div>
</Disclosure>

<style>
  .path {
    overflow-wrap: anywhere;
  }
  .diff {
    margin-top: 0.35rem;
    padding-block: 0.4rem;
    border-radius: 0.42rem;
    background: var(--sunken);
    font: 0.86rem / 1.55 var(--mono);
    cursor: text;
  }
  .diff > :not(hr) {
    display: grid;
    grid-template-columns: 1.3rem minmax(0, 1fr);
    min-height: 1lh;
    padding-inline: 0.7rem;
    overflow-wrap: anywhere;
    text-decoration: none;
    white-space: pre-wrap;
  }
  span {
    user-select: none;
  }
  ins {
    background: var(--good-soft);
  }
  ins > span {
    color: var(--good);
  }
  del {
    background: var(--error-soft);
  }
  del > span {
    color: var(--error);
  }
  hr {
    margin: 0.4rem 0.7rem;
    border: 0;
    border-top: 1px dashed var(--control-line);
  }
</style>
