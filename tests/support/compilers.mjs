// The files by which a compiler and torch's extension builder are known. None of them is ever started.

import path from 'node:path';

import { write } from './environment.mjs';

/** Puts gcc and g++ on a machine's PATH: the usual ones, or with `beside` those that have their version in their names. */
export function addGcc(machine, version, { beside = false } = {}) {
  const prefix = machine.folder(`gcc-${version}`);
  const programs = beside ? [`gcc-${version}`, `g++-${version}`] : ['gcc', 'g++', 'c++'];
  for (const name of programs) write(path.join(prefix, 'bin', name), '#!/bin/sh\nexit 1\n', 0o755);
  write(path.join(prefix, `libexec/gcc/x86_64-linux-gnu/${version}.1.0/cc1`), '');
  machine.path.push(path.join(prefix, 'bin'));
  return path.join(prefix, 'bin', programs[1]);
}

/** A toolkit with the headers that torch's own include. */
export function addToolkit(machine, version) {
  const toolkit = machine.toolkit(version);
  for (const name of ['cuda_runtime_api.h', 'cublas_v2.h', 'cusparse.h', 'cusolverDn.h']) {
    write(path.join(toolkit.path, 'include', name), '');
  }
  return toolkit;
}

/** Gives a stand-in of torch the module that builds extensions. */
export function addBuilder(environment) {
  write(environment.file('torch/utils/cpp_extension.py'), '');
}
