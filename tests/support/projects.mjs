// A uv or Poetry project that its real tool has locked and synced, with an index on loopback.
//
//   const project = projectFor(t, { tool: 'uv', files: (url) => ({ 'pyproject.toml': '...' }) });
//   project.assertCures(() => assert.equal(project.installed().torch, '2.8.0+cu128'));

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import path from 'node:path';

import { hostPython, pythonWith } from '../../scripts/lib/fetch.mjs';
import { output } from '../../scripts/lib/run.mjs';
import { write } from './environment.mjs';
import { RealVenv, indexFor, installUv, torchFamily } from './index.mjs';
import { GPUS, machineFor } from './machine.mjs';
import { Bench, assertStatus, whatIf } from './repairs.mjs';
import { assertSameTree, tree } from './tree.mjs';

const POETRY = 'poetry==2.5.4';

/** Puts the real Poetry on a machine's PATH, and returns its path. */
export function installPoetry(machine, release = POETRY) {
  const python = pythonWith('poetry', [release]);
  const poetry = write(path.join(machine.folder('bin'), 'poetry'), `#!/bin/sh\nexec '${python}' -m poetry "$@"\n`);
  fs.chmodSync(poetry, 0o755);
  Object.assign(machine.variables, { POETRY_KEYRING_ENABLED: 'false', POETRY_VIRTUALENVS_USE_POETRY_PYTHON: 'true' });
  return poetry;
}

export class Project extends Bench {
  /** Writes `files` below the machine's home, and has the tool sync them with `flags`. */
  constructor(t, { tool, files, flags = [], folder = 'work/my app', release, ...bench }) {
    super(t, bench);
    const { machine } = this;
    Object.assign(this, { tool, flags, folder: path.join(machine.home, folder) });
    this.program = tool === 'uv' ? installUv(machine) : installPoetry(machine, release);
    for (const [name, text] of Object.entries(files)) write(this.path(name), text);
    if (tool === 'uv') {
      machine.variables.UV_PYTHON = output(hostPython(), ['-c', 'import sys; print(sys.executable)']).trim();
      this.call('sync', ...flags);
      this.environment = new RealVenv(
        machine,
        path.resolve(this.folder, machine.variables.UV_PROJECT_ENVIRONMENT ?? '.venv'),
        'uv',
      );
    } else {
      this.call('install', '--sync', ...flags);
      this.environment = new RealVenv(machine, this.call('env', 'info', '--path').trim(), 'pip');
    }
  }

  path(name) {
    return path.join(this.folder, name);
  }

  read(name = 'pyproject.toml') {
    return fs.readFileSync(this.path(name), 'utf8');
  }

  /** Runs the tool in the project. It must succeed. */
  call(...args) {
    const env = { ...this.machine.env, PYTHONDONTWRITEBYTECODE: '1' };
    const result = spawnSync(this.program, args, { env, cwd: this.folder, encoding: 'utf8' });
    assertStatus(result, 0);
    return result.stdout;
  }

  /** Every byte of the project and of its environment. */
  files() {
    const options = { skip: /__pycache__|(^|\/)\.lock$/, byIdentity: true };
    const inside = [...tree(this.environment.path, options)].map(([name, it]) => [`environment/${name}`, it]);
    return new Map([...tree(this.folder, { ...options, skip: /^\.venv$|__pycache__/ }), ...inside]);
  }

  /** The versions by name, from the names of their folders. */
  installed() {
    const infos = fs.readdirSync(this.environment.site).filter((name) => name.endsWith('.dist-info'));
    const pairs = infos.map((name) => name.slice(0, -'.dist-info'.length).split('-'));
    return Object.fromEntries(pairs.map(([name, version]) => [name.replaceAll('_', '-'), version]));
  }

  /** Asserts that the lock is current, and that neither a plain nor an exact sync changes a byte. */
  assertSynced(flags = this.flags) {
    const before = this.files();
    if (this.tool === 'uv') {
      this.call('run', '--locked', ...flags, 'python', '-c', '');
      this.call('sync', ...flags);
    } else {
      this.call('install', ...flags);
      this.call('install', '--sync', ...flags);
    }
    assertSameTree(this.files(), before, { message: `${this.tool} did not agree with the repair` });
  }

  /** What uv would install on a Mac. */
  onMac() {
    const exported = this.call('export', '--frozen', '--no-hashes', '--no-header', '--no-annotate', '--no-emit-local');
    const isForMac = (line) => !/ ; /.test(line) || /sys_platform (!= 'linux'|== 'darwin')/.test(line);
    return exported
      .trim()
      .split('\n')
      .filter(isForMac)
      .map((line) => line.split(' ')[0]);
  }

  /**
   * Asserts that one `fix --yes` cures the project, as `judge` sees it after the project's own sync, and that one `undo`
   * puts every byte back. `judge` gets the document of `fix`.
   */
  assertCures(judge, { flags = this.flags, fix = [] } = {}) {
    const before = this.files();
    const fixed = this.fix('--yes', '--json', ...fix);
    const account = JSON.parse(fixed.stdout);
    assertStatus(fixed, 0);
    assert.equal(account.status, 'done');
    this.assertSynced(flags);
    judge(account);
    assertStatus(this.undo('--yes'), 0);
    assertSameTree(this.files(), before, { message: 'the undo did not restore the project' });
  }
}

/**
 * A project on a machine with an RTX 5080. Its index has torch 2.8.0 for the CPU and for two CUDAs, and `packages`.
 * `files` gets the index's address. With `double` the machine has the driver double; otherwise the GPU is a what-if.
 */
export function projectFor(t, { tool = 'uv', files, packages = [], variables, double = false, ...options }) {
  const index = indexFor(t).publishTorch().publish(torchFamily('cpu'), { variant: 'cpu' }).publish(packages);
  const gpu = GPUS.rtx5080;
  const machine = index.serve(machineFor(t, double ? { gpus: [gpu], driver: '570.124.06' } : undefined));
  Object.assign(machine.variables, variables?.(machine));
  return new Project(t, {
    tool,
    files: files(index.url),
    machine,
    index,
    whatIf: double ? [] : whatIf(gpu),
    ...options,
  });
}
