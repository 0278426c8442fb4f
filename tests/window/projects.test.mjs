// The window shows what a repair writes into a project, before it does so.
import assert from 'node:assert/strict';
import { projectFor } from '../support/projects.mjs';
import { test } from './scenarios.mjs';
import { openInChromium } from './support/chromium.mjs';

const manifest = (url) => `[project]
name = "thesis"
version = "0"
requires-python = ">=3.11"
dependencies = [
    "numpy<2",
    "torch==2.8.0+cpu",  # <b>the model</b>
]

[tool.uv.sources]
torch = { index = "cpu" }

[[tool.uv.index]]
name = "cpu"
url = "${url}/whl/cpu"
explicit = true
`;

test("the preview has the manifest's diff, with the lock file's folded", async (t) => {
  const project = projectFor(t, { files: (url) => ({ 'pyproject.toml': manifest(url) }), double: true });
  project.machine.activate(project.environment);
  const page = await openInChromium(t, project.machine.env);
  await page.idle();
  await page.click('Fix it');
  await page.click('Next');

  await page.sees(/^\+ ?"torch==2\.8\.0", # <b>the model<\/b>$/m, 'ins');
  await page.sees(/torch==2\.8\.0\+cpu/, 'del');
  await page.sees(/^uv\.lock \(\d+ lines added, \d+ removed\)$/m, 'summary');
  assert.doesNotMatch((await page.texts('ins')).join(), /sha256/);
  await page.driver.executeScript('document.querySelector("ins").scrollIntoView({ block: "center" })');
  await page.inspect('project-preview');

  await page.click('Start');
  await page.verdict('OK', /^Fixed/);
  project.assertSynced();
});
