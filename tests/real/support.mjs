// A real `pip install torch==2.8.0 torchvision==0.23.0`: 7 GB, installed once and kept in the cache.

import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

import { cacheFolder, cached, hostPython } from '../../scripts/lib/fetch.mjs';
import { output } from '../../scripts/lib/run.mjs';
import { mirror } from '../support/environment.mjs';
import { machineFor } from '../support/machine.mjs';

const siteOf = (prefix) => path.join(prefix, 'lib', readdirSync(path.join(prefix, 'lib'))[0], 'site-packages');

/** `{ path, site }` of the venv. Tests only read it. */
export function realTorch() {
  const prefix = path.join(cacheFolder, 'real-torch');
  // pip installs torchvision last.
  if (
    !existsSync(path.join(prefix, 'lib')) ||
    !existsSync(path.join(siteOf(prefix), 'torchvision-0.23.0.dist-info/RECORD'))
  ) {
    cached('real-torch', (venv) => {
      output(hostPython(), ['-m', 'venv', venv]);
      output(path.join(venv, 'bin/python'), ['-m', 'pip', 'install', '--quiet', 'torch==2.8.0', 'torchvision==0.23.0']);
    });
  }
  return { path: prefix, site: siteOf(prefix) };
}

/** A machine with a copy of that venv, which the test may change. It lies in the cache, so that links serve as copies. */
export function machineWithTorch(t) {
  const { site } = realTorch();
  const machine = machineFor(t, undefined, { parent: cacheFolder });
  const environment = machine.venv();
  mirror(site, environment.site);
  return { machine, environment };
}

/** Packs the installed torch 2.8.0, which is for CUDA 12.8, as another version in one part of an index. */
const RELABEL = `
import csv, pathlib, sys, zipfile
site, folder, version = pathlib.Path(sys.argv[1]), pathlib.Path(sys.argv[2]), sys.argv[3]
old, new = "torch-2.8.0.dist-info", f"torch-{version}.dist-info"
rows = csv.reader((site / old / "RECORD").read_text().splitlines())
names = [row[0] for row in rows if row[1] and not row[0].startswith("..") and "INSTALLER" not in row[0]]
wheel = f"torch-{version}-cp311-cp311-manylinux_2_28_x86_64.whl"
(folder / "index.html").write_text(f'<a href="{wheel}">{wheel}</a>')
with zipfile.ZipFile(folder / wheel, "w") as archive:
    for name in names:
        if name in ("torch/version.py", f"{old}/METADATA"):
            text = (site / name).read_text().replace("2.8.0+cu128", version).replace("Version: 2.8.0", f"Version: {version}")
            archive.writestr(name.replace(old, new), text)
        else:
            archive.write(site / name, name.replace(old, new))
    archive.writestr(f"{new}/RECORD", "".join(f"{name},,\\n" for name in archive.namelist() + [f"{new}/RECORD"]))
`;

/** Gives a machine a mirror with that wheel, since PyTorch's own index need not be in reach. */
export function mirrorTorchAs(machine, version) {
  const part = machine.folder(`mirror/${version.split('+')[1]}/torch`);
  output(hostPython(), ['-c', RELABEL, realTorch().site, part, version]);
  machine.variables.CUDAMEDIC_TORCH_INDEX = pathToFileURL(machine.folder('mirror')).href;
}

/** A GPU of each generation, with the oldest driver that it and CUDA 12 both support, and with later ones. */
export const SUPPORTED = Object.entries({
  T4: ['525.60.13', '535.183.01', '580.65.06'],
  V100: ['525.60.13', '580.65.06'],
  A100: ['525.105.17', '535.183.01', '570.124.06'],
  H100: ['525.105.17', '535.183.01', '580.65.06'],
  'RTX 4090': ['525.60.13', '535.183.01', '550.54.14', '580.65.06'],
  'RTX 5080': ['570.124.06', '580.65.06'],
}).flatMap(([gpu, drivers]) => drivers.map((driver) => ({ gpu, driver })));

export function whatIf(machine, environment, { gpu, driver }, ...args) {
  return machine.scan('--env', environment.path, '--gpu', gpu, '--driver', driver, ...args);
}
