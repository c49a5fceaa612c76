import { go } from './go.js';
import { java } from './java.js';
import { javascript } from './javascript.js';
import type { MutationLanguage } from './language.js';
import { python } from './python.js';
import { rust } from './rust.js';

export function languageOf(path: string): MutationLanguage | undefined {
  return [javascript, python, go, rust, java].find(({ files }) => files.test(path));
}
