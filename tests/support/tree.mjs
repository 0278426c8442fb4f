// Every byte of a folder, to show that a repair left it alone or that an undo put it back.
//
//   const before = tree(environment.path);
//   ...
//   assertSameTree(tree(environment.path), before);

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readFileSync, readdirSync, readlinkSync } from 'node:fs';
import path from 'node:path';

const SHOWN = 30;
const LARGE = 1 << 20;

function describe(file, stats, byIdentity) {
  const mode = (stats.mode & 0o7777).toString(8);
  if (stats.isSymbolicLink()) return `link to ${readlinkSync(file)}`;
  if (stats.isDirectory()) return `folder ${mode}`;
  if (!stats.isFile()) return `special ${mode}`;
  if (byIdentity && stats.size > LARGE) return `file ${mode} ${stats.size} ${stats.ino} ${stats.mtimeMs}`;
  return `file ${mode} ${stats.size} ${createHash('sha256').update(readFileSync(file)).digest('hex')}`;
}

/**
 * Maps each path below `folder` to its kind, mode, and link target or hash. Links are not followed, and a folder that
 * does not exist is empty. `skip` is a pattern for paths to leave out, with all below them. With `byIdentity` a
 * large file is told by its inode and time, which an undo keeps, and is not read.
 */
export function tree(folder, { skip, byIdentity = false } = {}) {
  const entries = new Map();
  const walk = (parent) => {
    for (const name of readdirSync(path.join(folder, parent)).sort()) {
      const relative = path.join(parent, name);
      if (skip?.test(relative)) continue;
      const stats = lstatSync(path.join(folder, relative));
      entries.set(relative, describe(path.join(folder, relative), stats, byIdentity));
      if (stats.isDirectory()) walk(relative);
    }
  };
  if (existsSync(folder)) walk('');
  return entries;
}

/** The paths that differ between two trees. */
export function changedPaths(actual, expected) {
  const paths = new Set([...expected.keys(), ...actual.keys()]);
  return [...paths].filter((relative) => actual.get(relative) !== expected.get(relative)).sort();
}

/** Asserts that two trees are the same, but for the paths that the pattern `except` matches. */
export function assertSameTree(actual, expected, { except, message = 'the files differ' } = {}) {
  const changed = changedPaths(actual, expected).filter((relative) => !except?.test(relative));
  const line = (it) => `  ${it}\n    was: ${expected.get(it) ?? 'absent'}\n    is:  ${actual.get(it) ?? 'absent'}`;
  if (changed.length > 0) {
    assert.fail(`${message}, at ${changed.length} paths:\n${changed.slice(0, SHOWN).map(line).join('\n')}`);
  }
}
