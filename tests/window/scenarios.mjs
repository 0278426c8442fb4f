// What a user does in the window. Each of these runs in the real window and in Chromium.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import nodeTest from 'node:test';
import { write } from '../support/environment.mjs';
import { foundingMachine, healthyTwin } from '../support/founding.mjs';
import { GPUS, machineFor } from '../support/machine.mjs';
import { torch, torchvision } from '../support/packages.mjs';
import { SLOW } from '../support/slow.mjs';
import { eventually } from './support/processes.mjs';
import { terminal } from './support/terminal.mjs';

/** A test with a deadline, which WebDriver's requests lack. It cleans up in reverse: a window before its machine. */
export function test(name, ...rest) {
  const [body, options] = rest.reverse();
  nodeTest(name, { timeout: 600_000, ...options }, (t) => {
    const cleanUps = [];
    t.after(async () => {
      for (const cleanUp of cleanUps) await cleanUp();
    });
    return body({ after: (cleanUp) => cleanUps.unshift(cleanUp) });
  });
}

export const WORKING = { gpus: [GPUS.rtx3090], driver: '570.124.06' };

/** A founding machine or its twin, removed when the test ends. */
export function forTest(t, founding) {
  t.after(() => founding.machine.remove());
  return founding;
}

/** On the wizard's choice, turns down an automatic repair, which would ask a package index. */
async function chooseByHand(page) {
  if (/Automatic/.test(await page.sees(/./, '.fix.chosen'))) await page.click('I would rather run the commands');
  await page.sees(/changes nothing by itself/);
}

/** Goes from the wizard's choice to its result, handing each command on show to `run`. */
export async function takeSteps(page, run, name) {
  await chooseByHand(page);
  await page.click('Next');
  const [, total] = /of (\d+)/.exec(await page.sees(/^Step 1 of/, '.header p'));
  for (let step = 1; step <= total; step++) {
    await page.sees(new RegExp(`^Step ${step} of`), '.header p');
    if (name) await page.inspect(`${name}-step-${step}`);
    for (const command of await page.texts('code')) await run(command);
    await page.click(step < total ? 'Next' : 'Check again');
  }
}

export function scenarios(open) {
  test('a finding, the commands of its fix run as shown, and a clean re-check', async (t) => {
    const { machine, environment } = forTest(t, foundingMachine('ptx-too-new'));
    const sass = [75, 86, 90, 120];
    const run = terminal(machine, [torch({ version: '2.8.0+cu128', sass }), torchvision({ sass })]);
    const page = await open(t, machine.env);

    await page.idle();
    await page.verdict('Problem', /torchvision .* RTX 5080/);
    await page.sees(/torchvision 0\.23\.0\+cu129 .*8\.8 \(driver: 8\.7\)/, 'tr.error');
    await page.inspect('finding');
    await page.click('How we know');
    await page.sees(/_C\.so/, 'details');
    await page.click("What won't help");
    await page.inspect('finding-details');

    await page.click('Fix it');
    await page.sees(/CUDA 12\.8.*Recommended/, 'label.chosen');
    await page.inspect('wizard-choose');
    const copyAndRun = async (shown) => {
      await page.click('Copy');
      await page.sees(/^Copied$/m, 'button');
      await eventually(async () => assert.equal(await page.paste(), shown));
      run(shown);
    };
    await takeSteps(page, copyAndRun, 'wizard');
    await page.verdict('OK', /^Fixed/);
    await page.sees(/torchvision 0\.23\.0\+cu129 0\.23\.0\+cu128/, 'tr');
    await page.inspect('wizard-fixed');
    assert.match(readFileSync(environment.file('torchvision/version.py'), 'utf8'), /cu128/);

    await page.click('Done');
    await page.idle();
    await page.verdict('OK');
  });

  test('a flipped byte is found unasked, and is not called fixed before it is', async (t) => {
    const { machine, cure } = forTest(t, foundingMachine('damaged-library'));
    const page = await open(t, machine.env);

    await page.verdict('Problem', /libtorch_cuda\.so/);
    await page.click('Fix it');
    await takeSteps(page, () => {});
    await page.verdict('Problem', /^Not fixed yet/);
    await page.inspect('wizard-remains');

    cure();
    await page.click('Check again');
    await page.verdict('OK', /^Fixed/);
  });

  test('a working machine is told so, and its Python starts only on request', async (t) => {
    const { machine, environment } = forTest(t, healthyTwin('ptx-too-new'));
    machine.path.push(machine.toolkit('12.9').bin);
    const trace = write(join(machine.root, 'python-started'));
    write(environment.file('trace.pth'), `import os; open(${JSON.stringify(trace)}, 'w').write('yes')\n`);
    const page = await open(t, machine.env);

    await page.idle();
    await page.verdict('Not known', /^Nothing is wrong with the files.*starts its Python/);
    await page.sees(/^Driver CUDA 12\.8 .+\ntorch CUDA 12\.8 /, '.number');
    await page.inspect('healthy');
    assert.equal(readFileSync(trace, 'utf8'), '');

    await page.click('Test it');
    await page.sees(/^Packages in Python \d+ passed$/m, '.row');
    assert.doesNotMatch(await page.verdict('OK'), /starts its Python/);
    assert.equal(readFileSync(trace, 'utf8'), 'yes');
    await page.inspect('healthy-tested');
    assert.notEqual(await page.driver.executeScript('return document.activeElement.tagName'), 'BODY');

    await page.click('Kernel tests');
    await page.sees(/torchvision.*nms.*Passed/, '.row');
    await page.inspect('kernel-tests');
  });

  test('a machine with no GPU is told so, and not sent to a driver', async (t) => {
    const page = await open(t, machineFor(t, { ...WORKING, gpus: [] }).env);
    await page.idle();
    await page.verdict('Problem', /NVIDIA GPU/);
    await page.inspect('no-gpu');
    await page.click('Kernel tests');
    assert.doesNotMatch(await page.sees(/GPU and driver/), /Passed/);
  });

  test('a driver that hangs leaves the window answering, and becomes the finding', SLOW, async (t) => {
    const machine = machineFor(t, { ...WORKING, fault: 'hang' });
    machine.activate(machine.venv().install(torch({ sass: [86] })));
    const page = await open(t, machine.env);

    await page.verdict('In progress', /Asking the GPU/);
    await page.inspect('checking');
    await page.click('Kernel tests');
    await page.sees(/Waiting for the check-up/);
    await page.click('Check-up');

    await page.idle();
    await page.verdict('Problem', /driver/i);
    await page.sees(/^project$/, 'h1');
    await page.inspect('hanging-driver');
  });

  test('an added folder is checked, remembered and forgotten', async (t) => {
    const machine = machineFor(t, WORKING);
    machine.venv('../../data/AI apps/painter/venv').install(torch({ sass: [75] }));
    const folder = join(machine.root, 'data/AI apps/painter');
    const settings = join(machine.home, '.local/share/cudamedic/settings.json');
    const page = await open(t, machine.env);
    await page.idle();
    await page.sees(/^This computer$/, 'h1');
    await page.inspect('no-environment');

    await page.answerDialog(() => page.click('Add folder'), folder);
    await page.verdict('Problem', /torch/);
    await page.sees(/^painter$/, 'h1');
    assert.deepEqual(JSON.parse(readFileSync(settings, 'utf8')), { format: 1, folders: [folder] });

    const reopened = await open(t, machine.env);
    await reopened.sees(/^painter$/, 'h1');
    await reopened.click('Added folders');
    await reopened.click('Forget');
    await reopened.sees(/^This computer$/, 'h1');
    assert.deepEqual(JSON.parse(readFileSync(settings, 'utf8')).folders, []);
  });

  test('by keyboard alone, a saved report has the findings of the command line', SLOW, async (t) => {
    const { machine } = forTest(t, foundingMachine('extension-for-another-gpu'));
    const file = join(machine.home, 'my report.html');
    const page = await open(t, machine.env);
    await page.idle();

    await page.tabTo('Save report');
    await page.answerDialog(() => page.tabTo('Save…'), file);
    await page.sees(/Saved the report as .*my report\.html/);
    await page.inspect('saved');
    const errors = ({ findings }) => findings.filter((it) => it.severity === 'error').map((it) => it.summary);
    const saved = machine.json('explain', file);
    assert.equal(saved.redacted, true);
    assert.equal(errors(saved).length, 1);
    assert.deepEqual(errors(saved), errors(machine.scan('--quick')));

    await page.tabTo('Fix it');
    await chooseByHand(page);
    await page.tabTo('Next');
    await page.sees(/^Step 1 of/, '.header p');
    await page.tabTo('Cancel');
    await page.verdict('Problem', /my-ops/);
  });
}
