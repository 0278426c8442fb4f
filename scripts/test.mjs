// @ts-check
// `npm test`: sets the machine up and runs every check. Arguments choose stages: `npm test -- lint cli`.

import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';

import { DebugBuild } from './lib/debug-build.mjs';
import { condaPrefix, pythonWith } from './lib/fetch.mjs';
import { Problem, exitStatus, main, onWindows, root, run } from './lib/run.mjs';
import { NEEDS, buildPage, installNodeModules, installSystemPackages, npm, requireRust } from './lib/setup.mjs';
import { runTests, total } from './lib/tally.mjs';
import { makeTrialInstaller } from './packaging/installer.mjs';

/** @typedef {import('./lib/tally.mjs').Tally} Tally */

/**
 * @typedef {object} Stage
 * @property {string} name
 * @property {string} [group] A second name that chooses it.
 * @property {import('./lib/setup.mjs').SystemPackage[]} [needs]
 * @property {boolean} [linuxOnly]
 * @property {boolean} [isSlow] A bare `npm test` leaves it out, as it does the tests of tests/support/slow.mjs.
 * @property {boolean} [onRequest] It runs only when named.
 * @property {DebugBuild[]} [builds] They are finished before it runs.
 * @property {() => Tally | Promise<Tally>} run
 */

const PYTHON_LINTERS = ['ruff==0.17.8', 'mypy==2.5.0'];
const WORKFLOW_LINTERS = ['actionlint=1.7.12', 'shellcheck=0.11.0'];
const INSTALLER_NEEDS = [...NEEDS.windowsTarget, ...NEEDS.wine, ...NEEDS.installer, ...NEEDS.display, ...NEEDS.locales];
const NATIVE = new DebugBuild(['cargo'], ['--workspace'], ['--all-targets']);
const WINDOWS = new DebugBuild(
  [process.execPath, 'scripts/windows.mjs', 'cargo'],
  // The other crates make no system calls, so their own tests would show nothing new.
  ['', '-app', '-collect', '-repair', '-system'].map((name) => `--package=cudamedic${name}`),
  ['--bins', '--tests', '--example=window-bridge'],
);

/**
 * Each command is one check.
 * @param {...[string, string[]]} commands
 * @returns {Tally}
 */
function check(...commands) {
  const passed = commands.filter(([program, args]) => exitStatus(program, args) === 0).length;
  return { passed, failed: commands.length - passed };
}

/** @type {(...args: string[]) => [string, string[]]} */
const nodeTool = (...args) => npm('exec', '--no', '--', ...args);

/**
 * @param {string} folder Below tests/.
 * @param {{ concurrency?: number, env?: NodeJS.ProcessEnv }} [options]
 */
function nodeTests(folder, { concurrency = Math.min(availableParallelism(), 4), env } = {}) {
  const names = readdirSync(path.join(root, 'tests', folder)).filter((name) => name.endsWith('.test.mjs'));
  if (names.length === 0) throw new Problem(`tests/${folder} has no tests`);
  const options = ['--test', '--test-reporter=spec', `--test-concurrency=${concurrency}`];
  return runTests(process.execPath, [...options, ...names.map((name) => `tests/${folder}/${name}`)], env);
}

/**
 * A way to get cudamedic, tried outside the checkout. Each needs a release build of its own, which is too slow for CI.
 * @param {string} name
 * @param {import('./lib/setup.mjs').SystemPackage[]} needs
 * @param {{ packaged?: boolean }} [options] `packaged` says that `npm run package` makes it.
 * @returns {Stage}
 */
function packageStage(name, needs, { packaged = true } = {}) {
  return {
    name,
    group: 'packages',
    needs: [...NEEDS.commandLine, ...NEEDS.python, ...needs],
    linuxOnly: true,
    onRequest: true,
    run() {
      if (packaged) run(process.execPath, ['scripts/package.mjs', name]);
      return runTests(process.execPath, ['--test', '--test-reporter=spec', `tests/packages/${name}.test.mjs`]);
    },
  };
}

/** @type {Stage[]} */
const STAGES = [
  {
    name: 'format',
    group: 'lint',
    run: () => check(['cargo', ['fmt', '--all', '--check']], nodeTool('prettier', '--check', '--log-level=warn', '.')),
  },
  {
    name: 'javascript',
    group: 'lint',
    run: () =>
      check(
        nodeTool('eslint', '--max-warnings=0', '.'),
        nodeTool('tsc', '--project', 'scripts'),
        npm('run', '--silent', 'ui:check'),
      ),
  },
  {
    name: 'python',
    group: 'lint',
    needs: NEEDS.python,
    run() {
      const python = pythonWith('linters', PYTHON_LINTERS);
      return check(
        [python, ['-m', 'ruff', 'format', '--check']],
        [python, ['-m', 'ruff', 'check']],
        [python, ['-m', 'mypy']],
      );
    },
  },
  {
    name: 'workflows',
    group: 'lint',
    needs: NEEDS.python,
    linuxOnly: true,
    run() {
      const tools = path.join(condaPrefix('actionlint', WORKFLOW_LINTERS), 'bin');
      const files = readdirSync(path.join(root, '.github/workflows')).map((name) => `.github/workflows/${name}`);
      return check([`${tools}/actionlint`, [`-shellcheck=${tools}/shellcheck`, ...files]]);
    },
  },
  { name: 'clippy', group: 'lint', needs: NEEDS.window, builds: [NATIVE], run: () => NATIVE.lint() },
  { name: 'rust', needs: NEEDS.window, builds: [NATIVE], run: () => NATIVE.test() },
  {
    name: 'scripts',
    needs: [...NEEDS.commandLine, ...NEEDS.python],
    linuxOnly: true,
    run: () => nodeTests('scripts'),
  },
  {
    name: 'cli',
    needs: [...NEEDS.window, ...NEEDS.python, ...NEEDS.windowsTarget],
    linuxOnly: true,
    builds: [NATIVE],
    run: () => nodeTests('cli'),
  },
  {
    name: 'faults',
    needs: [...NEEDS.window, ...NEEDS.python],
    linuxOnly: true,
    builds: [NATIVE],
    run: () => nodeTests('faults'),
  },
  {
    name: 'repair',
    needs: [...NEEDS.window, ...NEEDS.python],
    linuxOnly: true,
    builds: [NATIVE],
    run: () => nodeTests('repair'),
  },
  {
    name: 'window',
    needs: [...NEEDS.window, ...NEEDS.python, ...NEEDS.display, ...NEEDS.browsers],
    linuxOnly: true,
    builds: [NATIVE],
    run: () => nodeTests('window'),
  },
  {
    name: 'clippy-windows',
    group: 'lint',
    needs: NEEDS.windowsTarget,
    linuxOnly: true,
    builds: [WINDOWS],
    run: () => WINDOWS.lint(),
  },
  {
    name: 'rust-windows',
    group: 'wine',
    needs: [...NEEDS.windowsTarget, ...NEEDS.wine],
    linuxOnly: true,
    builds: [WINDOWS],
    run: () => WINDOWS.test(),
  },
  {
    name: 'windows',
    group: 'wine',
    needs: [...NEEDS.window, ...NEEDS.windowsTarget, ...NEEDS.wine, ...NEEDS.display, ...NEEDS.browsers],
    linuxOnly: true,
    builds: [NATIVE, WINDOWS],
    run: () => nodeTests('windows'),
  },
  {
    name: 'installer',
    group: 'wine',
    isSlow: true,
    needs: INSTALLER_NEEDS,
    linuxOnly: true,
    builds: [WINDOWS],
    run: () => nodeTests('windows/installer', { env: { CUDAMEDIC_TRIAL_INSTALLER: makeTrialInstaller() } }),
  },
  {
    name: 'release-installer',
    group: 'packages',
    needs: INSTALLER_NEEDS,
    linuxOnly: true,
    onRequest: true,
    run() {
      run(process.execPath, ['scripts/package.mjs', 'installer']);
      return nodeTests('windows/installer');
    },
  },
  packageStage('deb', [...NEEDS.display, 'webkit2gtk-driver', 'imagemagick', 'desktop-file-utils', 'fish', 'zsh']),
  packageStage('linux-wheel', []),
  packageStage('windows-wheel', NEEDS.wine),
  packageStage('cargo-install', [], { packaged: false }),
  {
    name: 'real',
    needs: [...NEEDS.window, ...NEEDS.windowsTarget, ...NEEDS.wine, ...NEEDS.display, ...NEEDS.browsers],
    linuxOnly: true,
    onRequest: true,
    builds: [NATIVE, WINDOWS],
    run: () => nodeTests('real', { concurrency: 1 }),
  },
  {
    name: 'real-windows',
    needs: [...NEEDS.windowsTarget, ...NEEDS.wine, ...NEEDS.installer],
    linuxOnly: true,
    onRequest: true,
    run() {
      run(process.execPath, ['scripts/package.mjs', 'installer']);
      return nodeTests('real/windows');
    },
  },
];

/** @param {string[]} names */
function choose(names) {
  const known = new Set(['all', ...STAGES.flatMap(({ name, group }) => (group ? [group, name] : [name]))]);
  const unknown = names.find((name) => !known.has(name));
  if (unknown) throw new Problem(`there is no stage ${unknown}; choose from ${[...known].join(', ')}`);
  if (names.length === 0) return STAGES.filter((stage) => !stage.onRequest && !stage.isSlow);
  return STAGES.filter(({ name, group = name, onRequest }) =>
    [name, group, onRequest ? name : 'all'].some((word) => names.includes(word)),
  );
}

/**
 * A stage that cannot even start counts as one failure, and the others still run.
 * @param {Stage} stage
 * @returns {Promise<Tally & { name: string, seconds: number }>}
 */
async function runStage({ name, builds = [], run }) {
  console.log(`\n== ${name}`);
  const start = performance.now();
  let tally = { passed: 0, failed: 1 };
  try {
    builds.forEach((build) => build.finish());
    tally = await run();
  } catch (error) {
    console.error(error instanceof Problem ? `error: ${error.message}` : error);
  }
  return { ...tally, name, seconds: Math.round((performance.now() - start) / 1000) };
}

await main(async () => {
  const names = process.argv.slice(2);
  if (names.length === 0) process.env.CUDAMEDIC_QUICK_TESTS = '1';
  const chosen = choose(names);
  const skipped = chosen.filter((stage) => stage.linuxOnly && onWindows);
  const stages = chosen.filter((stage) => !skipped.includes(stage));
  requireRust(['clippy', 'rustfmt']);
  installNodeModules();
  const builds = new Set(stages.flatMap((stage) => stage.builds ?? []));
  if (builds.size > 0) buildPage();
  // Most crates need none of the system's packages, and neither apt nor the linters keep the processors busy.
  if (builds.has(NATIVE)) NATIVE.startInIdleTime();
  installSystemPackages(stages.flatMap((stage) => stage.needs ?? []));

  const results = [];
  for (const stage of stages) {
    // From here on no stage needs cargo for this system, and the end-to-end tests often wait.
    if (stage.name === 'cli' && builds.has(WINDOWS)) WINDOWS.startInIdleTime();
    results.push(await runStage(stage));
  }

  console.log();
  for (const { name, passed, failed, seconds } of results) {
    const verdict = failed > 0 ? `FAILED ${failed} of ${passed + failed}` : `ok ${passed}`;
    console.log(`${name.padEnd(16)}${String(seconds).padStart(5)} s   ${verdict}`);
  }
  for (const { name } of skipped) console.log(`${name.padEnd(26)}skipped: needs Linux, such as WSL`);
  const { passed, failed } = total(results);
  console.log(`\n${passed} passed, ${failed} failed`);
  return failed > 0 ? 1 : 0;
});
