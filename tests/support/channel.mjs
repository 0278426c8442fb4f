// A conda channel in a folder, with stand-ins for torch's builds, and real environments that are filled from it.
//
//   const channel = new Channel(machine).publish(torchBuilds());
//   const bench = condaBench(t, machine, channel, ['pytorch=2.8.0=cpu*']);

import { createHash } from 'node:crypto';
import { readFileSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

import { cached, condaPrefix, digest } from '../../scripts/lib/fetch.mjs';
import { output, which } from '../../scripts/lib/run.mjs';
import { write } from './environment.mjs';
import { metadataOf, torchFamily } from './wheels.mjs';

/** What conda's builders leave in a file where the environment's path belongs. */
export const PLACEHOLDER = `/build/${'placehold_'.repeat(24)}`;
export const SITE = 'lib/python3.11/site-packages';

export const program = (name) =>
  (name === 'micromamba' && which(name)) || path.join(condaPrefix(name, [name]), 'bin', name);

const hash = (kind, content) => createHash(kind).update(content).digest('hex');

/** Builds a package once. `files` maps paths to contents, `links` to targets; `commands` makes it one for any Python. */
function build({ name, version, build = '0', depends = [], constrains = [], files = {}, links = {}, commands }) {
  const subdir = commands ? 'noarch' : 'linux-64';
  const index = { name, version, build, build_number: 0, depends, constrains, subdir };
  if (commands) index.noarch = 'python';
  const paths = Object.entries(files).map(([file, content]) => ({
    _path: file,
    path_type: 'hardlink',
    sha256: hash('sha256', content),
    size_in_bytes: Buffer.byteLength(content),
    ...(content.includes(PLACEHOLDER) && {
      prefix_placeholder: PLACEHOLDER,
      file_mode: content.includes('\0') ? 'binary' : 'text',
    }),
  }));
  paths.push(...Object.keys(links).map((file) => ({ _path: file, path_type: 'softlink' })));
  const fileName = `${name}-${version}-${build}.tar.bz2`;
  const folder = cached(`built-conda/${name}-${digest(index, paths, links, commands)}`, (destination) => {
    const cwd = path.join(destination, 'contents');
    const link = { noarch: { type: 'python', entry_points: commands }, package_metadata_version: 1 };
    const all = {
      ...files,
      'info/index.json': JSON.stringify(index),
      'info/paths.json': JSON.stringify({ paths, paths_version: 1 }),
      ...(commands && { 'info/link.json': JSON.stringify(link) }),
    };
    for (const [file, content] of Object.entries(all)) write(path.join(cwd, file), content);
    for (const [file, target] of Object.entries(links)) symlinkSync(target, path.join(cwd, file));
    output('tar', ['--create', '--bzip2', `--file=../${fileName}`, ...readdirSync(cwd)], { cwd });
    rmSync(cwd, { recursive: true });
  });
  return { index, fileName, bytes: readFileSync(path.join(folder, fileName)) };
}

export class Channel {
  #packages = { 'linux-64': {}, noarch: {} };

  /** It bears conda-forge's name, so that nothing else is asked. */
  constructor(machine, name = 'conda-forge') {
    this.folder = path.join(machine.root, 'channels', name);
    this.url = pathToFileURL(this.folder).href;
  }

  publish(descriptions) {
    for (const { index, fileName, bytes } of descriptions.map(build)) {
      write(path.join(this.folder, index.subdir, fileName), bytes);
      const hashes = { md5: hash('md5', bytes), sha256: hash('sha256', bytes), size: bytes.length };
      this.#packages[index.subdir][fileName] = { ...index, ...hashes };
    }
    for (const [subdir, packages] of Object.entries(this.#packages)) {
      write(path.join(this.folder, subdir, 'repodata.json'), JSON.stringify({ info: { subdir }, packages }));
    }
    return this;
  }
}

/** The files of a Python package as conda installs them below `site`. */
export function distribution({ name, version, files }, site = SITE) {
  const info = `${name}-${version}.dist-info`;
  const all = { ...files, [`${info}/METADATA`]: metadataOf({ name, version }), [`${info}/INSTALLER`]: 'conda' };
  all[`${info}/RECORD`] = Object.keys(all)
    .map((file) => `${file},,\n`)
    .join('');
  return Object.fromEntries(Object.entries(all).map(([file, content]) => [`${site}/${file}`, content]));
}

/** conda's pytorch for `cpu`, `cu126` or `cu128`. Takes the options of `torchFamily`. */
export function pytorch(variant, { release = '2.8.0', depends = [], ...options } = {}) {
  const [torch] = torchFamily(variant, { release, ...options });
  const [, major, minor] = /^cu(\d\d)(\d)$/.exec(variant) ?? [];
  return {
    name: 'pytorch',
    version: release,
    build: `${variant.replace(/^cu/, 'cuda')}_py311_h0_0`,
    depends: [...depends, ...(major ? ['__cuda', `cuda-version >=${major}.${minor},<${Number(major) + 1}`] : [])],
    files: {
      ...distribution({ ...torch, version: release }),
      ...(major && { 'bin/.pytorch-post-link.sh': ': > "$HOME/script-ran"\n' }),
    },
  };
}

export function cudaVersion(version) {
  return { name: 'cuda-version', version, constrains: [`__cuda >=${version.split('.')[0]}`] };
}

/** A package for any Python, which pip knows by another name, with a command, a link, and a text and a binary file that name the environment. */
export const HELPER = {
  name: 'helper',
  version: '1.0',
  commands: ['helper = helper:main'],
  files: {
    ...distribution(
      { name: 'helper_tools', version: '1.0', files: { 'helper.py': 'def main():\n    print("helped")\n' } },
      'site-packages',
    ),
    'share/helper/home.txt': `home=${PLACEHOLDER}/share\n`,
    'share/helper/home.bin': `\0${PLACEHOLDER}/lib\0end`,
  },
  links: { 'share/helper/link.txt': 'home.txt' },
};
