// A package index on loopback, and real environments that real pip or uv fills with its wheels.
//
//   const index = indexFor(t).publishTorch();
//   const machine = index.serve(machineFor(t, { gpus: [GPUS.rtx5080], driver: '570.124.06' }));
//   const environment = realVenv(machine, { installer: 'uv', packages: torchStack('cpu') });
//   machine.run(['fix', '--env', environment.path, '--yes']);
//
// The server is a process of its own, so it answers while a test blocks.

import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

import { hostPython, pythonWith, unpackedWheel, wheel } from '../../scripts/lib/fetch.mjs';
import { output, which } from '../../scripts/lib/run.mjs';
import { Environment, mirror, write } from './environment.mjs';
import { buildWheel, dependencies, metadataOf, torchFamily } from './wheels.mjs';

export { BYSTANDERS, plain, torchFamily, torchStack } from './wheels.mjs';

/** The old one is Debian 12's. */
export const PIP = { old: 'pip==23.0.1', new: 'pip==26.3.1' };
const UV = 'uv==0.13.15';

/** Those of the developer's variables that a test needs to reach the real PyPI or conda-forge. */
export const NETWORK_VARIABLES = Object.fromEntries(
  Object.entries(process.env).filter(([name]) =>
    /^(\w+_proxy|SSL_CERT_\w+|\w+_CA_BUNDLE|PIP_(CERT|INDEX_URL)|CONDA_(SSL_VERIFY|CHANNEL_ALIAS))$/i.test(name),
  ),
);

export class Index {
  #server;
  #login;

  constructor() {
    this.folder = fs.mkdtempSync(path.join(tmpdir(), 'cudamedic-index-'));
    this.mend();
    const script = fileURLToPath(new URL('index-server.mjs', import.meta.url));
    this.#server = spawn(process.execPath, [script, this.folder], { stdio: ['pipe', 'ignore', 'inherit'] });
    const port = path.join(this.folder, 'port');
    for (let tries = 0; !fs.existsSync(port); tries++) {
      assert.ok(tries < 6000, 'the index did not start');
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    }
    this.url = `http://127.0.0.1:${fs.readFileSync(port, 'utf8')}`;
  }

  /** What points pip, uv and cudamedic here. The installers give up at the first failure. */
  get variables() {
    return {
      PIP_INDEX_URL: `${this.url}/simple`,
      PIP_DISABLE_PIP_VERSION_CHECK: '1',
      PIP_RETRIES: '0',
      UV_DEFAULT_INDEX: `${this.url}/simple`,
      UV_HTTP_RETRIES: '0',
      CUDAMEDIC_TORCH_INDEX: `${this.url}/whl`,
    };
  }

  /** Gives a machine those variables, and returns it. */
  serve(machine) {
    Object.assign(machine.variables, this.variables);
    return machine;
  }

  /**
   * Publishes packages, in place of any of the same version: descriptions for `buildWheel`, or the pins of real wheels
   * from PyPI. `variant` puts them in that part of PyTorch's index; `metadata: false` leaves out PEP 658's files.
   */
  publish(packages, { variant, metadata = true } = {}) {
    for (const item of packages) {
      const source = wheelOf(item);
      const file = path.join(this.folder, variant ? `whl/${variant}` : 'simple', path.basename(source));
      write(file, fs.readFileSync(source));
      fs.rmSync(`${file}.metadata`, { force: true });
      if (metadata) write(`${file}.metadata`, typeof item === 'string' ? realMetadata(item) : metadataOf(item));
    }
    return this;
  }

  /**
   * Publishes one package at a path below a maker's address, and returns the variables that name this mirror of it.
   * Where `at` is a folder, the wheel keeps its own name.
   */
  publishFile(variable, at, item) {
    const source = wheelOf(item);
    const name = at.endsWith('.whl') ? at : path.join(at, path.basename(source));
    write(path.join(this.folder, 'files', variable, name), fs.readFileSync(source));
    return { [variable]: `${this.url}/files/${variable}` };
  }

  /** torch 2.8.0 and torchvision for `cu126` and `cu128`, and their dependencies. Takes the options of `torchFamily`. */
  publishTorch(options) {
    this.publish(dependencies());
    for (const variant of ['cu126', 'cu128']) {
      this.publish([...torchFamily(variant, options), ...dependencies()], { variant });
    }
    return this;
  }

  /**
   * `off` drops every connection. The others hit the wheels that have `wheels` in their name, half-way through:
   * `cut` drops the connection, `stall` waits for `mend`, and `corrupt` sends wrong bytes.
   */
  fail(fault, wheels) {
    const state = path.join(this.folder, 'state.json');
    fs.renameSync(write(`${state}.new`, JSON.stringify({ fault, wheels, login: this.#login })), state);
  }

  mend() {
    this.fail(undefined);
  }

  /** Has PyTorch's part ask for this `name:password`. */
  lock(login) {
    this.#login = login;
    this.mend();
  }

  /** How many downloads are waiting for `mend`. */
  stalled() {
    return fs.readdirSync(this.folder).filter((name) => name.startsWith('stalled-')).length;
  }

  /** Every request so far, such as `GET /simple/numpy/`. */
  requests() {
    const log = path.join(this.folder, 'requests.log');
    return fs.existsSync(log) ? fs.readFileSync(log, 'utf8').split('\n').filter(Boolean) : [];
  }

  remove() {
    this.#server.kill('SIGKILL');
    fs.rmSync(this.folder, { recursive: true, force: true });
  }
}

/** An index that is removed when the test `t` ends. */
export function indexFor(t) {
  const index = new Index();
  t.after(() => index.remove());
  return index;
}

/** The file of a description or of a pin. */
export function wheelOf(item) {
  return typeof item === 'string' ? wheel(item) : buildWheel(item);
}

/** Has pip or uv install these wheels by name, as from an index. Named as files, they would be marked as local builds. */
export function offlineArguments(wheels, spell = (folder) => folder) {
  const pin = (file) => path.basename(file).split('-').slice(0, 2).join('==');
  const folders = wheels.map((file) => `--find-links=${spell(path.dirname(file))}`);
  return ['--no-index', '--no-deps', ...folders, ...wheels.map(pin)];
}

function realMetadata(pin) {
  const info = fs.readdirSync(unpackedWheel(pin)).find((name) => name.endsWith('.dist-info'));
  return fs.readFileSync(path.join(unpackedWheel(pin), info, 'METADATA'));
}

/** Puts the real uv on a machine's PATH, and returns its path. */
export function installUv(machine) {
  const uv = path.join(machine.folder('bin'), 'uv');
  if (!fs.existsSync(uv)) fs.symlinkSync(path.join(path.dirname(pythonWith('uv', [UV])), 'uv'), uv);
  return uv;
}

/** A venv whose installer is real. */
export class RealVenv extends Environment {
  #machine;

  constructor(machine, prefix, installer) {
    const lib = path.join(prefix, 'lib');
    super(prefix, path.join(lib, fs.readdirSync(lib)[0], 'site-packages'));
    this.#machine = machine;
    this.installer = installer;
    this.python = path.join(prefix, 'bin/python');
  }

  /** Runs a program with the machine's variables. It must succeed, and leaves no bytecode. Returns what it printed. */
  output(program, ...args) {
    const env = { ...this.#machine.env, PYTHONDONTWRITEBYTECODE: '1' };
    const { status, stdout, stderr, error } = spawnSync(program, args, { env, cwd: env.HOME, encoding: 'utf8' });
    assert.equal(status, 0, `${program} ${args.join(' ')}\n${error ?? stdout + stderr}`);
    return stdout.trim();
  }

  /** `pip ...` or `uv pip ...`. */
  pip(...args) {
    return this.installer === 'uv'
      ? this.output(installUv(this.#machine), 'pip', ...args, '--python', this.python)
      : this.output(this.python, '-m', 'pip', ...args);
  }

  /** Installs exactly these descriptions or pins. */
  add(packages) {
    this.pip('install', '--quiet', ...offlineArguments(packages.map(wheelOf)));
    return this;
  }

  /** The versions by name, as the installer lists them. */
  versions() {
    const listed = JSON.parse(this.pip('list', '--format=json'));
    return Object.fromEntries(listed.map(({ name, version }) => [name, version]));
  }
}

/**
 * Makes a venv below a machine's home folder, and installs `packages` in it. With the installer `uv` it has no pip, and
 * uv is on the machine's PATH; with `pip` it has the release `pip`.
 */
export function realVenv(machine, { folder = 'project/.venv', installer = 'pip', pip = PIP.new, packages = [] } = {}) {
  const prefix = path.join(machine.home, folder);
  if (installer === 'uv') {
    output(installUv(machine), ['venv', '--quiet', '--no-cache', '--python', which(hostPython()), prefix]);
  } else {
    output(hostPython(), ['-m', 'venv', '--without-pip', prefix]);
  }
  const environment = new RealVenv(machine, prefix, installer);
  if (installer === 'pip') {
    // Links to a pip that is already compiled save seconds.
    const site = path.join(pythonWith('pip', [pip]), '../..', path.relative(prefix, environment.site));
    for (const name of fs.readdirSync(site).filter((it) => /^pip($|-)/.test(it))) {
      mirror(path.join(site, name), environment.file(name));
    }
  }
  return packages.length > 0 ? environment.add(packages) : environment;
}
