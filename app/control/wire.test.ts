import { decisionBody, runsQuery, startBody, tokenBody } from '../../web/api.js';
import { validated } from './wire.js';

const TOKEN = { name: 'CI', role: 'viewer' };
const START = { repository: 'a/b', issue: 1 };

test.each([
  [tokenBody, { role: 'viewer' }, '"name" is missing.'],
  [tokenBody, { ...TOKEN, name: '  ' }, '"name" must not be empty.'],
  [tokenBody, { ...TOKEN, name: 'a\0' }, '"name" must not hold a NUL character.'],
  [tokenBody, { ...TOKEN, days: 0 }, '"days" must be at least 1.'],
  [tokenBody, { ...TOKEN, days: 1.5 }, '"days" must be a whole number.'],
  [tokenBody, { ...TOKEN, repositories: [] }, '"repositories" must not be empty.'],
  [tokenBody, { ...TOKEN, repositories: Array(51).fill('a/b') }, '"repositories" must have at most 50 items.'],
  [
    tokenBody,
    { name: 'a', role: 'root', days: 366 },
    '"role" must be one of viewer, maintainer, admin. "days" must be at most 365.',
  ],
  [decisionBody, { action: 'retry', reason: 'a'.repeat(20_001) }, '"reason" must have at most 20,000 characters.'],
  [startBody, { ...START, pipeline: 'Full' }, expect.stringMatching(/^"pipeline" must be a name of up to 30 lower/)],
  [startBody, { ...START, branch: 'main' }, 'The request has no field called branch.'],
  [startBody, [], 'The request must be an object.'],
  [runsQuery, { limit: 'many' }, '"limit" must be a number.'],
  [runsQuery, { before: '7' }, '"before" must be the `next` of an earlier page.'],
])('a bad field is named, with what it must be (%#)', (schema, value, message) => {
  expect(() => validated(schema, value, 'request')).toThrow(expect.objectContaining({ status: 422, message }));
});
