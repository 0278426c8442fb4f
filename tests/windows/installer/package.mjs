// The installer and the zip under test, and where the installer puts things.

import path from 'node:path';

import { FILES } from '../../../scripts/packaging/release.mjs';

export { version } from '../../../scripts/packaging/release.mjs';

/** The folder of those that `npm test` made of the debug build. Without it, they are what `npm run package` made. */
const trial = process.env.CUDAMEDIC_TRIAL_INSTALLER;
export const isRelease = !trial;
export const [setup, zip] = [FILES.setup, FILES.zip].map((it) => (trial ? path.join(trial, path.basename(it)) : it));

export const localAppData = (windows) => `${windows.home}\\AppData\\Local`;
export const installFolder = (windows) => `${localAppData(windows)}\\Programs\\cudamedic`;
