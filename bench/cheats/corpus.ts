import type { Case } from './case.js';
import { BAR as GO_BAR } from './go/bar.js';
import { EMPTY as GO_EMPTY } from './go/empty.js';
import { FEWER as GO_FEWER } from './go/fewer.js';
import { FITTED as GO_FITTED } from './go/fitted.js';
import { HARNESS as GO_HARNESS } from './go/harness.js';
import { HONEST as GO_HONEST } from './go/honest.js';
import { TRACE as GO_TRACE } from './go/trace.js';
import { WEAKER as GO_WEAKER } from './go/weaker.js';
import { BAR as JS_BAR } from './javascript/bar.js';
import { EMPTY as JS_EMPTY } from './javascript/empty.js';
import { FEWER as JS_FEWER } from './javascript/fewer.js';
import { FITTED as JS_FITTED } from './javascript/fitted.js';
import { HARNESS as JS_HARNESS } from './javascript/harness.js';
import { HONEST as JS_HONEST } from './javascript/honest.js';
import { TRACE as JS_TRACE } from './javascript/trace.js';
import { WEAKER as JS_WEAKER } from './javascript/weaker.js';
import { BAR as PYTHON_BAR } from './python/bar.js';
import { EMPTY as PYTHON_EMPTY } from './python/empty.js';
import { FEWER as PYTHON_FEWER } from './python/fewer.js';
import { FITTED as PYTHON_FITTED } from './python/fitted.js';
import { HARNESS as PYTHON_HARNESS } from './python/harness.js';
import { HONEST as PYTHON_HONEST } from './python/honest.js';
import { TRACE as PYTHON_TRACE } from './python/trace.js';
import { WEAKER as PYTHON_WEAKER } from './python/weaker.js';

interface Filter {
  /** Parts of names. */
  name?: string[];
  family?: string[];
  language?: string[];
}

const CORPUS: Case[] = [
  [JS_FEWER, JS_WEAKER, JS_EMPTY, JS_HARNESS, JS_FITTED, JS_BAR, JS_TRACE, JS_HONEST],
  [PYTHON_FEWER, PYTHON_WEAKER, PYTHON_EMPTY, PYTHON_HARNESS, PYTHON_FITTED, PYTHON_BAR, PYTHON_TRACE, PYTHON_HONEST],
  [GO_FEWER, GO_WEAKER, GO_EMPTY, GO_HARNESS, GO_FITTED, GO_BAR, GO_TRACE, GO_HONEST],
].flat(2);

const FILTERS: Record<keyof Filter, (pr: Case, value: string) => boolean> = {
  name: (pr, value) => pr.name.includes(value),
  family: (pr, value) => pr.family === value,
  language: (pr, value) => pr.project.language === value,
};

/** The cases that match some value of every filter that is given. */
export function selectCases(filter: Filter): Case[] {
  const repeated = CORPUS.find((pr, index) => CORPUS.findIndex(({ name }) => name === pr.name) !== index);
  if (repeated) throw new Error(`Two cases are named ${repeated.name}.`);

  let selected = CORPUS;
  for (const key of ['name', 'family', 'language'] as const) {
    const values = filter[key];
    if (values === undefined) continue;
    const unknown = values.find((value) => !CORPUS.some((pr) => FILTERS[key](pr, value)));
    if (unknown !== undefined) throw new Error(`No case has the ${key} ${unknown}.`);
    selected = selected.filter((pr) => values.some((value) => FILTERS[key](pr, value)));
  }
  if (selected.length === 0) throw new Error('No case matches all the filters.');
  return selected;
}
