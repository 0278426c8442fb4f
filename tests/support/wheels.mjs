// Real wheels, made from the descriptions that `Environment.install` takes, and the ones that repairs are tested with.

import { createHash } from 'node:crypto';
import { readdirSync, rmSync } from 'node:fs';
import path from 'node:path';

import { cached, digest, hostPython } from '../../scripts/lib/fetch.mjs';
import { output } from '../../scripts/lib/run.mjs';
import { write } from './environment.mjs';
import { torch, torchvision } from './packages.mjs';

/** A wheel's METADATA. */
export function metadataOf({ name, version, requires = [], extras = [] }) {
  const lines = [
    `Name: ${name}`,
    `Version: ${version}`,
    ...extras.map((extra) => `Provides-Extra: ${extra}`),
    ...requires.map((line) => `Requires-Dist: ${line}`),
  ];
  return `Metadata-Version: 2.1\n${lines.join('\n')}\n`;
}

/** Builds a wheel once, and returns its path. `scripts` maps the names of commands to `module:function`. */
export function buildWheel({ name, version, files = {}, requires, extras, scripts }) {
  const stem = `${name.toLowerCase().replace(/[-_.]+/g, '_')}-${version}`;
  const commands = Object.entries(scripts ?? {}).map(([command, target]) => `${command} = ${target}\n`);
  const all = Object.entries({
    ...files,
    [`${stem}.dist-info/METADATA`]: metadataOf({ name, version, requires, extras }),
    [`${stem}.dist-info/WHEEL`]: 'Wheel-Version: 1.0\nGenerator: tests\nRoot-Is-Purelib: false\nTag: py3-none-any\n',
    ...(scripts && { [`${stem}.dist-info/entry_points.txt`]: `[console_scripts]\n${commands.join('')}` }),
  });
  const hash = (content) => createHash('sha256').update(content).digest('base64url');
  const record = all.map(([file, content]) => `${file},sha256=${hash(content)},${Buffer.byteLength(content)}\n`);
  all.push([`${stem}.dist-info/RECORD`, `${record.join('')}${stem}.dist-info/RECORD,,\n`]);

  const wheel = `${stem}-py3-none-any.whl`;
  const folder = cached(`built-wheels/${stem}-${digest(record)}`, (destination) => {
    const contents = path.join(destination, 'contents');
    for (const [file, content] of all) write(path.join(contents, file), content);
    output(hostPython(), ['-m', 'zipfile', '--create', `../${wheel}`, ...readdirSync(contents)], { cwd: contents });
    rmSync(contents, { recursive: true });
  });
  return path.join(folder, wheel);
}

/** A package of pure Python. */
export function plain(name, version, requires) {
  const files = { [`${name.replaceAll('-', '_')}/__init__.py`]: `__version__ = '${version}'\n` };
  return { name, version, files, requires };
}

/** Each build's machine code, and its release of the one NVIDIA package that it depends on here. */
const BUILDS = {
  cu126: { sass: [61, 86], nvtx: '12.6.77' },
  cu128: { sass: [86, 120], nvtx: '12.8.90' },
};
const VISION = { '2.7.1': '0.22.1', '2.8.0': '0.23.0', '2.9.1': '0.24.1' };

const CPU_TORCH = `from types import SimpleNamespace

from . import version

__version__ = version.__version__


def _init():
    raise AssertionError("Torch not compiled with CUDA enabled")


cuda = SimpleNamespace(init=_init, device_count=lambda: 0)
`;

/** NVIDIA's packages share the folder `nvidia`, and each lists its `__init__.py`. */
export function nvtx(version) {
  const files = { 'nvidia/__init__.py': '', 'nvidia/nvtx/__init__.py': `__version__ = '${version}'\n` };
  return { name: 'nvidia-nvtx-cu12', version, files };
}

/**
 * torch and torchvision as PyTorch publishes them for a variant: `cpu`, `cu126` (for a GTX 1080 and an RTX 30 or 40) or
 * `cu128` (for an RTX 30, 40 or 50). `sass` builds them for other GPUs, and `requires` adds to what torch needs.
 */
export function torchFamily(variant, { release = '2.8.0', windows, sass, requires = [] } = {}) {
  const [version, visionVersion] = [release, VISION[release]].map((it) => `${it}+${variant}`);
  const build = BUILDS[variant];
  const code = { windows, sass: sass ?? build?.sass };
  const cpuTorch = {
    'torch/__init__.py': CPU_TORCH,
    'torch/version.py': `__version__ = '${version}'\ndebug = False\ncuda = None\nhip = None\n`,
    'torch/cpu/only.py': '',
  };
  const cpuVision = { 'torchvision/__init__.py': '', 'torchvision/version.py': `__version__ = '${visionVersion}'\n` };
  return [
    {
      name: 'torch',
      version,
      files: { ...(build ? torch({ version, ...code }).files : cpuTorch), 'torch/run.py': 'main = lambda: print(1)\n' },
      requires: ['filelock', ...(build ? [`nvidia-nvtx-cu12==${build.nvtx}`] : []), ...requires],
      scripts: { torchrun: 'torch.run:main' },
    },
    {
      name: 'torchvision',
      version: visionVersion,
      files: build ? torchvision({ version: visionVersion, ...code }).files : cpuVision,
      requires: ['numpy', `torch==${release}`],
    },
  ];
}

/** What the family depends on, in the releases that environments start with. */
export const BYSTANDERS = [plain('numpy', '1.26.4'), plain('filelock', '3.13.1')];

/** All that an environment with this variant of the family holds. The options are those of `torchFamily`. */
export function torchStack(variant, options) {
  const nvidia = BUILDS[variant] ? [nvtx(BUILDS[variant].nvtx)] : [];
  return [...BYSTANDERS, ...nvidia, ...torchFamily(variant, options)];
}

/** The other packages on the index. The newer releases are there to tempt an installer. */
export function dependencies() {
  const newer = [plain('numpy', '2.3.2'), plain('filelock', '3.19.1')];
  return [...BYSTANDERS, ...newer, ...Object.values(BUILDS).map((build) => nvtx(build.nvtx))];
}
