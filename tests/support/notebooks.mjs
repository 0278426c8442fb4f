// Notebooks and kernels, as Jupyter writes them.

import path from 'node:path';

import { write } from './environment.mjs';

/** Writes a notebook of one cell that asks for the kernel `name`, and returns its path. */
export function notebook(file, { name = 'python3', shown = name, code = 'import torch' } = {}) {
  const cells = [{ cell_type: 'code', metadata: {}, outputs: [], source: code.split(/(?<=\n)/) }];
  const metadata = { kernelspec: { display_name: shown, language: 'python', name } };
  return write(file, `${JSON.stringify({ cells, metadata, nbformat: 4, nbformat_minor: 5 }, null, 1)}\n`);
}

/** Does what `ipykernel install --user` does, and returns the user's Jupyter folder. */
export function installKernel(machine, name, environment) {
  const folder = path.join(machine.home, '.local/share/jupyter');
  const argv = [path.join(environment.path, 'bin/python'), '-m', 'ipykernel_launcher', '-f', '{connection_file}'];
  write(path.join(folder, 'kernels', name, 'kernel.json'), JSON.stringify({ argv, display_name: name }));
  return folder;
}
