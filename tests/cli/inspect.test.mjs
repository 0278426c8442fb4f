// `cudamedic inspect`, on real wheels and on what the real nvcc builds, with cuobjdump as the reference.

import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { after, describe, test } from 'node:test';

import { hostPython, unpackedWheel, wheel } from '../../scripts/lib/fetch.mjs';
import { output } from '../../scripts/lib/run.mjs';
import { listedByCuobjdump, maxParamBytesByCuobjdump } from '../support/cuobjdump.mjs';
import { write } from '../support/environment.mjs';
import { Machine } from '../support/machine.mjs';
import { fatbin, gpuDll, gpuLibrary, gpuProgram, plainLibrary } from '../support/nvcc.mjs';
import { SLOW } from '../support/slow.mjs';

const machine = new Machine();
after(() => machine.remove());

const WINDOWS = { platform: 'win_amd64' };
const unions = ({ sass, ptx }) => ({ sass, ptx });
const inHome = (name, content) => write(path.join(machine.home, name), content);

/** The answer for one file, for a GPU and a driver if they are given. */
function inspect(file, gpu, driver) {
  const { files, status } = machine.json('inspect', file, ...(gpu ? ['--gpu', gpu, '--driver', driver] : []));
  assert.equal(files.length, 1);
  assert.equal(status, files[0].verdict === 'fails' ? 1 : 0);
  return files[0];
}

/** A zip file of these members. */
function zip(name, members) {
  const folder = machine.folder(`members/${name}`);
  const files = Object.entries(members).map(([member, content]) => write(path.join(folder, member), content));
  output(hostPython(), ['-m', 'zipfile', '--create', path.join(machine.home, name), ...files]);
  return path.join(machine.home, name);
}

describe('real wheels agree with cuobjdump', SLOW, () => {
  const FILES = [
    { spec: 'torchvision==0.23.0', options: WINDOWS, member: 'torchvision/_C.pyd', newest: undefined },
    { spec: 'torchvision==0.20.1', member: 'torchvision/_C.so', newest: 'sm_90' },
    { spec: 'torchvision==0.23.0', member: 'torchvision/_C.so', newest: 'sm_120' },
    { spec: 'torchvision==0.24.1', member: 'torchvision/_C.so', newest: 'sm_120' },
    { spec: 'nvidia-nvjpeg==13.0.1.86', member: 'nvidia/cu13/lib/libnvjpeg.so.13', newest: 'sm_121' },
    {
      spec: 'nvidia-nvjpeg-cu12==12.4.0.76',
      options: WINDOWS,
      member: 'nvidia/nvjpeg/bin/nvjpeg64_12.dll',
      newest: 'sm_121',
    },
    {
      spec: 'nvidia-nvjpeg-cu11==11.9.0.86',
      options: WINDOWS,
      member: 'nvidia/nvjpeg/bin/nvjpeg64_11.dll',
      newest: 'sm_90',
      toolkit: '12.9',
    },
  ];
  for (const { spec, options, member, newest, toolkit } of FILES) {
    test(`${member} of ${spec}, unpacked and in its wheel`, () => {
      const [packed, file] = [wheel(spec, options), path.join(unpackedWheel(spec, options), member)];
      const found = inspect(file);
      assert.deepEqual(unions(found), listedByCuobjdump(file, toolkit));
      assert.deepEqual([found.sass.at(-1), found.unreadable, found.verdict], [newest, null, null]);

      const inWheel = machine.json('inspect', packed).files.find((it) => it.path === `${packed}/${member}`);
      assert.deepEqual({ ...inWheel, path: file }, found);
    });
  }

  test('on the size of parameters', () => {
    const file = path.join(unpackedWheel('torchvision==0.23.0'), 'torchvision/_C.so');
    assert.equal(inspect(file, 'sm_86', '525.60').max_param_bytes, maxParamBytesByCuobjdump(file, 'sm_86'));
    assert.equal(inspect(file, 'sm_86', '535.54').max_param_bytes, null);
  });
});

describe('what nvcc builds agrees with cuobjdump', SLOW, () => {
  const targets = { sass: [80, 86, '90a', '100f', '120a'], ptx: [80, '90a'] };
  const packAll = '-Xfatbin=-compress-all';
  const BUILDS = {
    'not packed': () => gpuLibrary({ ...targets, flags: ['--compress-mode=none'] }),
    'packed with LZ4': () => gpuLibrary({ ...targets, flags: ['--compress-mode=speed', packAll] }),
    'packed with zstd': () => gpuLibrary({ ...targets, flags: ['--compress-mode=size'] }),
    'by toolkit 13.4': () => gpuLibrary({ ...targets, toolkit: '13.4' }),
    'in groups': () => gpuLibrary({ ...targets, toolkit: '13.4', flags: ['--concat'] }),
    'as a program': () => gpuProgram(targets),
    'as a bare container': () => fatbin(targets),
    'in a DLL': () => gpuDll(targets),
  };
  for (const [name, build] of Object.entries(BUILDS)) {
    test(name, () => {
      const found = inspect(build(), 'sm_103', '610.47');
      assert.deepEqual(unions(found), listedByCuobjdump(build()));
      assert.deepEqual(found.sass, ['sm_80', 'sm_86', 'sm_90a', 'sm_100f', 'sm_120a']);
      assert.deepEqual([found.verdict, found.containers.with_kernels, found.unreadable], ['native', 1, null]);
    });
  }

  test('the PTX that went into a device link is not in the linked code', () => {
    const file = gpuLibrary({ sass: [80], ptx: [80], flags: ['--relocatable-device-code=true'] });
    assert.deepEqual(unions(inspect(file)), { sass: ['sm_80'], ptx: [] });
    assert.deepEqual(unions(inspect(file)), listedByCuobjdump(file));
  });
});

describe('verdicts', () => {
  const outcome = (...args) => (({ verdict, failure }) => [verdict, failure])(inspect(...args));

  test('machine code serves its own major', () => {
    const file = gpuLibrary({ sass: [86] });
    assert.deepEqual(outcome(file, 'RTX 4090', '570.124'), ['native', null]);
    assert.deepEqual(outcome(file, 'A100', '570.124'), ['fails', { reason: 'no-code' }]);
    assert.deepEqual(outcome(file, 'RTX 5080', '570.124'), ['fails', { reason: 'no-code' }]);
  });

  test('PTX serves a newer GPU, with a driver that knows its version', () => {
    const file = gpuLibrary({ sass: [75, 86, 90], ptx: [50] });
    assert.deepEqual(outcome(file, 'sm_120', '570.124'), ['fails', { reason: 'ptx-too-new', isa: '8.8' }]);
    assert.deepEqual(outcome(file, 'sm_120', '575.51'), ['jit', null]);
    const counts = { with_kernels: 1, without_kernels: 1, native: 0, jit: 1 };
    assert.deepEqual(inspect(file, 'sm_120', '575.51').containers, counts);
  });

  test('zstd needs driver 550, and LZ4 does not', () => {
    const packed = (mode) => gpuLibrary({ sass: [86], flags: [`--compress-mode=${mode}`, '-Xfatbin=-compress-all'] });
    assert.deepEqual(outcome(packed('size'), 'sm_86', '535.183'), ['fails', { reason: 'zstd' }]);
    assert.deepEqual(outcome(packed('size'), 'sm_86', '550.54'), ['native', null]);
    assert.deepEqual(outcome(packed('speed'), 'sm_86', '525.60'), ['native', null]);
  });

  test('large parameters need driver 530', () => {
    const taking = (paramBytes) => gpuLibrary({ sass: [80], paramBytes });
    assert.equal(maxParamBytesByCuobjdump(taking(8192), 'sm_80'), 8192);
    assert.deepEqual(outcome(taking(8192), 'sm_80', '525.105'), ['fails', { reason: 'large-params', bytes: 8192 }]);
    assert.deepEqual(outcome(taking(8192), 'sm_80', '530.30'), ['native', null]);
    assert.deepEqual(outcome(taking(4096), 'sm_80', '525.105'), ['native', null]);
  });

  test('parameters are measured in groups and in PTX too', () => {
    const grouped = gpuLibrary({ toolkit: '13.4', sass: [80, 86], paramBytes: 8192, flags: ['--concat'] });
    for (const file of [grouped, gpuLibrary({ ptx: [80], paramBytes: 8192 })]) {
      assert.equal(inspect(file, 'sm_86', '525.105').max_param_bytes, 8192);
    }
  });

  test('a file without kernels has no GPU code', () => {
    const empty = gpuLibrary({ sass: [52], ptx: [52], kernels: false });
    for (const file of [empty, plainLibrary({ name: 'libplain.so' }), zip('pure.whl', { 'a.py': 'MZ = 1' })]) {
      assert.deepEqual(outcome(file, 'sm_86', '570.124'), ['no-gpu-code', null]);
    }
  });

  test('code that is linked on the GPU is unknown', () => {
    const file = fatbin({ flags: ['-gencode=arch=compute_80,code=lto_80', '--relocatable-device-code=true'] });
    assert.deepEqual(outcome(file, 'sm_86', '570.124'), ['unknown', null]);
  });

  test("one of NVIDIA's libraries fails only when nothing in it loads", () => {
    const code = Buffer.concat([[86], [90], [100]].map((sass) => readFileSync(fatbin({ sass }))));
    assert.equal(inspect(inHome('libcublasLt.so.12', code), 'sm_86', '570.124').verdict, 'native');
    assert.equal(inspect(inHome('libcublasLt.so.12', code), 'sm_75', '570.124').verdict, 'fails');
    assert.equal(inspect(inHome('libmine.so', code), 'sm_86', '570.124').verdict, 'fails');
  });

  test('several files are answered in order, and one that fails sets the exit status', () => {
    const files = [gpuLibrary({ sass: [75] }), gpuLibrary({ sass: [86] })];
    const { status, files: found } = machine.json('inspect', ...files, '--gpu', 'sm_86', '--driver', '570.124');
    assert.deepEqual(
      found.map((file) => [file.path, file.verdict]),
      [
        [files[0], 'fails'],
        [files[1], 'native'],
      ],
    );
    assert.equal(status, 1);
  });
});

describe('bad input', () => {
  const library = () => readFileSync(gpuLibrary({ sass: [86] }));
  const packed = () => readFileSync(zip('whole.whl', { '_C.so': library() }));
  const REFUSED = {
    'a missing file': [() => 'absent.so', /no such file/],
    'a folder': [() => machine.home, /folder/],
    'an empty file': [() => inHome('empty.so', ''), /empty/],
    'a text': [() => inHome('libcuda.so', 'INPUT(libcuda.so.1)'), /not a library/],
    'half a library': [() => inHome('half.so', library().subarray(0, 100_000)), /truncated/],
    'half a wheel': [() => inHome('half.whl', packed().subarray(0, 100_000)), /damaged or incomplete/],
    'a wheel with changed bytes': [() => inHome('changed.whl', packed().fill(7, 5000, 5100)), /damaged or incomplete/],
    'a named pipe': [() => (output('mkfifo', [`${machine.home}/pipe`]), 'pipe'), /not a regular file/],
  };
  for (const [name, [make, reason]] of Object.entries(REFUSED)) {
    test(`${name} is refused`, () => {
      const file = make();
      const { status, stdout, stderr } = machine.run(['inspect', '--json', file]);
      assert.deepEqual([status, Object.keys(JSON.parse(stdout))], [2, ['error']]);
      assert.ok(stderr.includes(file), stderr);
      assert.match(stderr.replace(file, ''), reason);
    });
  }

  test('a driver without a GPU is refused', () => {
    const { status, stderr } = machine.run(['inspect', gpuLibrary({ sass: [86] }), '--driver', '570.124']);
    assert.equal(status, 2);
    assert.match(stderr, /needs --gpu/);
  });

  test('damaged GPU code is unknown, and says where', () => {
    const cut = readFileSync(fatbin({ sass: [75] })).subarray(0, 1000);
    const found = inspect(inHome('cut.fatbin', cut), 'sm_86', '570.124');
    assert.equal(found.verdict, 'unknown');
    assert.match(found.unreadable, /truncated: the container at byte 0/);
  });

  test("a wheel's damaged library does not hide its others, and nothing is left behind", () => {
    const file = zip('mixed.whl', { 'cut.so': library().subarray(0, 100_000), 'whole.so': library() });
    const { files } = machine.json('inspect', file, '--gpu', 'sm_86', '--driver', '570.124');
    assert.deepEqual(
      files.map(({ verdict }) => verdict),
      ['unknown', 'native'],
    );
    assert.deepEqual(readdirSync(machine.env.TMPDIR), []);
  });
});

test('the terminal gets the code, the verdict and its reason', () => {
  const file = gpuLibrary({ sass: [75, 86, 90], ptx: [50] });
  const { status, stdout } = machine.run(['inspect', file, '--gpu', 'RTX 5080', '--driver', '570.124']);
  assert.equal(status, 1);
  assert.match(stdout, /Machine code +sm_75 sm_86 sm_90\n/);
  assert.match(stdout, /PTX +compute_50 \(version 8\.8\)\n/);
  assert.match(stdout, /Fails.*PTX 8\.8.*8\.7.*575/s);
});
