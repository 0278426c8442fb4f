// Reports with a text planted in every field.

import { readFileSync } from 'node:fs';
import path from 'node:path';

import { write } from './environment.mjs';

const json = (relative) => JSON.parse(readFileSync(new URL(relative, import.meta.url), 'utf8'));
const SCHEMA = json('../../docs/report.schema.json');
const SAMPLE = json('../../crates/cudamedic/tests/samples/report-1.json');

export const UUID = '8932f937-d72c-4106-c12f-20bd9faed9f6';
export const MARKUP = `<script>alert(1)</script><img src=x onerror=alert(1)></details></pre></title><!-- " onclick="x
**bold** _it_ ~~gone~~ [link](https://pypi.org/a) ![i](b) https://pypi.org/c @octocat #12 $x$ a|b \`c\` \`\`\` &amp; \\* :+1:`;

/** The fields that take only a version. */
const NUMBERS = /^(isa|.*glibc|cuda|loaded|vc_runtime|.*version)$/;

/** A value that has every field of the schema, with `text` in each one that takes any text. */
function filled(schema, text, name) {
  if (schema.$ref) return filled(SCHEMA.$defs[schema.$ref.split('/').pop()], text, name);
  const choices = schema.oneOf ?? schema.anyOf;
  if (choices) return filled(choices[0], text, name);
  if (schema.const ?? schema.enum) return schema.const ?? schema.enum[0];
  const fields = Object.entries(schema.properties ?? {}).map(([key, it]) => [key, filled(it, text, key)]);
  const values = {
    string: () => (/^(sm|arch)$/.test(name) ? 'sm_86' : NUMBERS.test(name) ? '8.8' : text),
    integer: () => (name === 'format' ? 1 : 0),
    boolean: () => ['chosen', 'in_use'].includes(name),
    array: () => (name === 'findings' ? [] : [filled(schema.items, text, name)]),
    object: () => (schema.properties ? Object.fromEntries(fields) : { CUDA_HOME: text, [`CUDA_${text}`]: text }),
  };
  return values[[schema.type].flat()[0]]();
}

/** Reports with `text` in every field: one of the schema, and a real one whose findings then quote it. */
export function plantedReports(machine, text) {
  const quoted = JSON.stringify(` ${text} `).slice(1, -1);
  const real = JSON.stringify(SAMPLE).replace(
    /("(?:path|detail|step)":"|RTX 5080|"name":"project)/g,
    (it) => it + quoted,
  );
  const everyField = filled(SCHEMA, text);
  everyField.snapshot.environments[0].packages[0].version = text;
  // Whatever stands there is taken for an id, and would be replaced whole in all the other fields.
  everyField.snapshot.gpus[0].uuid = `GPU-${UUID}`;
  return [JSON.stringify(everyField), real].map((it, index) => write(path.join(machine.home, `${index}`), it));
}
