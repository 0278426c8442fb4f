// `--env` with a notebook or a project, and the project that the user stands in.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { write } from '../support/environment.mjs';
import { torchFamily } from '../support/index.mjs';
import { GPUS, assertNoError, assertOnlyError, machineFor } from '../support/machine.mjs';
import { installKernel, notebook } from '../support/notebooks.mjs';
import { assertStatus, benchFor, whatIf } from '../support/repairs.mjs';
import { assertSameTree, tree } from '../support/tree.mjs';

const WHAT_IF = whatIf(GPUS.rtx4080);
const torch = (variant) => ({ ...torchFamily(variant)[0], requires: [] });
const IPYKERNEL = { name: 'ipykernel', version: '6.29.5' };

/** The terminal has a torch with CUDA, and `old` has `packages`. */
function twoEnvironments(t, packages, driver) {
  const machine = machineFor(t, driver);
  const shell = machine.activate(machine.venv('.venvs/work').install(torch('cu128')).install(IPYKERNEL));
  const old = machine.venv('.venvs/old').install(IPYKERNEL);
  packages.forEach((item) => old.install(item));
  return { machine, shell, old, project: machine.folder('home/user/thesis') };
}

function scanIn(machine, cwd) {
  const { status, stdout } = machine.run(['scan', ...WHAT_IF, '--json'], { cwd });
  return { ...JSON.parse(stdout), status };
}

test("a notebook whose kernel has a CPU torch is switched to the terminal's environment, and switched back", (t) => {
  const driver = { gpus: [GPUS.rtx4080], driver: '570.124.06' };
  const { machine, shell, old, project } = twoEnvironments(t, [torch('cpu')], driver);
  const jupyter = installKernel(machine, 'old', old);
  const file = notebook(path.join(project, '论文 1.ipynb'), { name: 'old' });
  const [text, before] = [readFileSync(file, 'utf8'), tree(jupyter)];

  const finding = assertOnlyError(machine.scan('--env', file), 'cpu-only-build', 'torch');
  assert.equal(finding.environment, old.path);
  assert.equal(finding.headline, "This notebook runs in “old”, whose torch can't use a GPU");
  assert.match(finding.summary, /2\.8\.0\+cu128, is in another environment: “work”/);
  assert.deepEqual(
    finding.fixes.map(({ id }) => id.split(':')[0]),
    ['switch-kernel', 'switch-build'],
  );

  const fixed = machine.json('fix', '--env', file, '--yes');
  assert.deepEqual([fixed.status, fixed.result.verdict], [0, 'fixed']);
  const switched = text.replace('"name": "old"', '"name": "work-gpu"').replace('_name": "old"', '_name": "work"');
  assert.equal(readFileSync(file, 'utf8'), switched);
  const { argv } = JSON.parse(readFileSync(path.join(jupyter, 'kernels/work-gpu/kernel.json'), 'utf8'));
  assert.equal(argv[0], path.join(shell.path, 'bin/python'));
  assertNoError(machine.scan('--env', file));

  assertStatus(machine.run(['undo', '--yes']), 0);
  assert.equal(readFileSync(file, 'utf8'), text);
  assertSameTree(tree(jupyter), before);
});

test('a kernel without torch is named, and a switch that would lose an import comes after the repair', (t) => {
  const { machine, old, project } = twoEnvironments(t, [{ name: 'scikit-learn', version: '1.5.0' }]);
  installKernel(machine, 'old', old);
  const file = notebook(path.join(project, 'a.ipynb'), { name: 'OLD', code: 'import torch\nfrom sklearn import svm' });
  const finding = assertOnlyError(machine.scan('--env', file, ...WHAT_IF), 'other-python', 'torch');
  assert.equal(finding.headline, 'This notebook runs in “old”, which has no torch');
  assert.match(finding.fixes[0].install[0].version, /\+cu12\d$/);
  assert.deepEqual(finding.fixes[1].losses, ['“work” lacks these modules, which your code imports: sklearn.']);
});

test('an environment that was only found is read and never started', (t) => {
  const driver = { gpus: [GPUS.rtx4080], driver: '570.124.06' };
  const { machine, shell, old, project } = twoEnvironments(t, [torch('cpu')], driver);
  delete machine.variables.VIRTUAL_ENV;
  const started = path.join(machine.root, 'started');
  write(shell.file('mark.pth'), `import os; os.mkdir(${JSON.stringify(started)})\n`);
  installKernel(machine, 'old', old);
  const scan = machine.scan('--env', notebook(path.join(project, 'a.ipynb'), { name: 'old' }));
  assert.match(scan.findings[0].summary, /“work”/);
  assert.ok(!existsSync(started));
});

test('the default kernel is found as Jupyter and VS Code find it', (t) => {
  const { machine, shell, old, project } = twoEnvironments(t, []);
  const own = machine.venv('thesis/.venv');
  const kernelOf = (kernel) => {
    const { snapshot } = machine.scan('--env', notebook(path.join(project, 'sub/a.ipynb'), kernel), ...WHAT_IF);
    return snapshot.environments.filter(({ chosen }) => chosen).map((it) => it.path);
  };
  assert.deepEqual(kernelOf({ shown: '.venv (3.11.7)' }), [own.path]);
  assert.deepEqual(kernelOf({ shown: "Python 3.11.7 ('old': venv)" }), [old.path]);

  // Jupyter is not in the active environment, so the one on PATH is another's.
  write(path.join(machine.folder('bin'), 'jupyter'), `#!${old.path}/bin/python\n`, 0o755);
  assert.deepEqual(kernelOf({ shown: 'Python 3 (ipykernel)' }), [old.path]);
  write(path.join(shell.path, 'share/jupyter/kernels/python3/kernel.json'), '{"argv": ["python"]}');
  assert.deepEqual(kernelOf({ shown: 'Python 3 (ipykernel)' }), [shell.path]);
});

test('a notebook that leads nowhere is refused with the reason', (t) => {
  const { machine, project } = twoEnvironments(t, []);
  const scan = (file) => machine.run(['scan', '--env', file, ...WHAT_IF]);
  assertStatus(scan(notebook(path.join(project, 'a.ipynb'), { name: 'gone' })), 2, /kernel “gone”, which leads to no/);
  assertStatus(scan(write(path.join(project, 'b.ipynb'), '{"cells": [')), 2, /cannot be read as a Jupyter notebook/);
});

test("VS Code's interpreter is judged, also from within the project while the terminal has another", (t) => {
  const { machine, shell, old, project } = twoEnvironments(t, [torch('cpu')]);
  const settings = '\ufeff{\r\n // mine\r\n "python.defaultInterpreterPath": "${userHome}/.venvs/old/bin/python",\r\n}';
  write(path.join(project, '.vscode/settings.json'), settings);
  write(path.join(project, 'train.py'), 'import torch\n');
  const inside = machine.folder('home/user/thesis/data');

  for (const scan of [machine.scan('--env', project, ...WHAT_IF), scanIn(machine, inside)]) {
    const finding = assertOnlyError(scan, 'cpu-only-build', 'torch');
    assert.equal(finding.environment, old.path);
    assert.match(finding.headline, /^In VS Code, this project runs in “old”/);
    assert.ok(finding.fixes.at(-1).steps[1].detail.includes(path.join(shell.path, 'bin/python')));
  }
  assertNoError(scanIn(machine, machine.home));
});

test("PyCharm's and pyenv's choices lead to their environments", (t) => {
  const { machine, old, project } = twoEnvironments(t, []);
  const chosen = () => machine.scan('--env', project, ...WHAT_IF).snapshot.environments.find((it) => it.chosen).path;
  const [, newest] = ['3.11.9', '3.11.10'].map((name) => machine.venv(`.pyenv/versions/${name}`));
  write(path.join(project, '.python-version'), '# pinned\r\n3.11\r\n');
  assert.equal(chosen(), newest.path);

  write(path.join(project, '.idea/misc.xml'), '<project><component project-jdk-name="R &amp; D" /></project>');
  const table = (home) =>
    `<application><jdk><name value="R &amp; D" /><homePath value="${home}" /></jdk></application>`;
  const options = (edition) => path.join(machine.home, '.config/JetBrains', edition, 'options/jdk.table.xml');
  write(options('PyCharmCE2023.1'), table('$USER_HOME$/.venvs/work/bin/python'));
  write(options('PyCharm2025.2'), table('$USER_HOME$/.venvs/old/bin/python'));
  assert.equal(chosen(), old.path);
});

test("the project's own environment is in focus before others, but not before one that was activated", (t) => {
  const machine = machineFor(t);
  const broken = machine.venv('other/.venv').install({ ...torchFamily('cu126', { sass: [61] })[0], requires: [] });
  const own = machine.venv('thesis/.venv').install(torch('cu128'));
  const inside = path.dirname(own.path);
  assert.deepEqual([scanIn(machine, inside).status, scanIn(machine, machine.home).status], [0, 1]);
  machine.activate(broken);
  assert.equal(scanIn(machine, inside).status, 1);
});

test("the kernel's own environment is repaired where no other works", (t) => {
  const bench = benchFor(t, { packages: torchFamily('cpu').slice(0, 1) });
  installKernel(bench.machine, 'old', bench.environment);
  const file = notebook(path.join(bench.machine.home, 'notes/a.ipynb'), { name: 'old' });
  assertStatus(bench.run(['fix', '--env', file, ...bench.whatIf, '--yes']), 0);
  assert.equal(bench.environment.versions().torch, '2.8.0+cu128');
});

test('fix inside a project installs what it imports, and starts no other Python there', (t) => {
  const bench = benchFor(t);
  const project = path.dirname(bench.environment.path);
  write(path.join(project, 'train.py'), 'import jax\n');
  const scan = scanIn(bench.machine, project);
  const [fix] = assertOnlyError(scan, 'not-installed', 'jax').fixes;
  assert.deepEqual(fix.actions[0].requirements[0].extras, ['cuda12']);

  const nested = bench.machine.venv('project/vendor/tool/venv').install(torch('cu128'));
  const { stdout } = bench.machine.run(['fix', ...WHAT_IF, '--yes', '--json'], { cwd: project });
  const scanned = JSON.parse(stdout).report.snapshot.environments.map((it) => it.path);
  assert.deepEqual([scanned.includes(bench.environment.path), scanned.includes(nested.path)], [true, false]);
});
