import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, join, posix } from 'node:path';
import { pathToFileURL } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import type { TestReport } from '../../model/tests.js';
import type { Checkout } from '../types.js';

const MAX_MESSAGE = 8000;

/** A checkout, and the node_modules folders outside it that its links lead to. */
export interface Site {
  checkout: Checkout;
  readable: readonly string[];
}

/** Returns a function that takes out colour codes and this machine's paths, so that two runs read alike. */
export function textCleaner({ checkout, readable }: Site): (text: string) => string {
  const spellings = (dir: string): string[] =>
    [realpathSync(dir), dir].flatMap((path) => [pathToFileURL(path).href, path]);
  const replacements = [
    ...readable.flatMap((dir) => [pathToFileURL(dir).href, dir]).map((dir) => [dir, 'node_modules'] as const),
    ...spellings(checkout.dir).flatMap((dir) => [[`${dir}/`, ''] as const, [dir, '.'] as const]),
    ...spellings(checkout.root).map((root) => [root, '..'] as const),
  ];
  return (text) =>
    replacements.reduce((result, [from, to]) => result.replaceAll(from, to), stripVTControlCharacters(text));
}

/** `origins` are the folders, from the root, that a relative path in the report may start from. */
export function portableReport(report: TestReport, site: Site, origins: readonly string[] = []): TestReport {
  const clean = textCleaner(site);
  const locate = (file: string): string => {
    if (isAbsolute(file) || file.startsWith('file:')) return clean(file);
    const path = posix.normalize(file.replaceAll('\\', '/'));
    return (
      origins.map((dir) => posix.join(dir, path)).find((found) => existsSync(join(site.checkout.dir, found))) ?? path
    );
  };
  const shorten = (message: string): string => clean(message).slice(0, MAX_MESSAGE);
  return {
    tests: report.tests.map((test) => ({
      ...test,
      name: clean(test.name),
      suite: test.suite.map(clean),
      ...(test.file && { file: locate(test.file) }),
      ...(test.message && { message: shorten(test.message) }),
    })),
    suiteErrors: report.suiteErrors.map(({ message, file }) => ({
      message: shorten(message),
      ...(file && { file: locate(file) }),
    })),
  };
}
