# The model's replies in the demo, written by a model beforehand. Every tool call in them is really carried out.
version: 1
sessions:
  - role: spec
    replies:
      - calls:
          - { tool: search, input: { pattern: parseDuration } }
          - { tool: read_file, input: { path: src/duration.js } }
          - tool: run_command
            input:
              command: node -e "import('./src/index.js').then((t) => console.log(t.parseDuration('1h30m')))"
      - calls:
          - tool: write_file
            input:
              path: .forge/runs/42-parseduration-drops-minutes/spec.md
              content: |
                # Read every part of a duration

                `parseDuration` reads the first amount and unit, and silently ignores whatever follows.

                ## Criteria

                - AC-1: WHEN a duration has several parts THE SYSTEM SHALL return their sum.
                - AC-2: IF the text holds anything but amounts with units THEN THE SYSTEM SHALL throw a RangeError.
                - AC-3: WHEN a duration has one part THE SYSTEM SHALL CONTINUE TO return its milliseconds.
          - { tool: submit, input: { status: done, summary: Say how a duration with several parts is read } }

  - role: architect
    replies:
      - calls:
          - { tool: read_file, input: { path: src/duration.js } }
      - calls:
          - tool: write_file
            input:
              path: .forge/runs/42-parseduration-drops-minutes/design.md
              content: |
                # Design

                **Cause:** the pattern in `parseDuration` matches once, and is not anchored at its end.

                **Change:** in `src/duration.js`, add up every part, and refuse text that the parts do not cover.

                **Risks:** `ms` must be tried before `m`.

                **Tests:** `test/duration.test.js`.
          - tool: write_file
            input:
              path: .forge/runs/42-parseduration-drops-minutes/tasks.md
              content: |
                # Tasks

                - T-1: Add up every part in `parseDuration` (AC-1, AC-3)
                - T-2: Refuse text that the parts do not cover (AC-2)
          - { tool: submit, input: { status: done, summary: Sum the parts and refuse the rest } }

  - role: tester
    replies:
      - calls:
          - { tool: read_file, input: { path: test/duration.test.js } }
      - calls:
          - tool: edit_file
            input:
              path: test/duration.test.js
              old_text: "test('formats the largest unit first', () => {"
              new_text: |-
                test('AC-42.1 adds up the parts', () => {
                  assert.equal(parseDuration('1h30m'), 5_400_000);
                  assert.equal(parseDuration('1m30s250ms'), 90_250);
                });

                test('AC-42.2 refuses text after the last part', () => {
                  assert.throws(() => parseDuration('1h30'), RangeError);
                  assert.throws(() => parseDuration('5months'), RangeError);
                });

                test('AC-42.3 still reads a single part', () => {
                  assert.equal(parseDuration('1.5s'), 1500);
                  assert.equal(parseDuration('250ms'), 250);
                });

                test('formats the largest unit first', () => {
          - { tool: run_tests }
      - calls:
          - { tool: submit, input: { status: done, summary: Test durations with several parts } }

  - role: implementer
    replies:
      - calls:
          - tool: edit_file
            input:
              path: src/duration.js
              old_text: |-
                /** A duration such as `90s` or `1.5h`, in milliseconds. */
                export function parseDuration(text) {
                  const match = /^(\d+(?:\.\d+)?)(ms|s|m|h|d)/.exec(text);
                  if (match === null) throw new RangeError(`Not a duration: ${text}`);
                  return Number(match[1]) * UNITS[match[2]];
              new_text: |-
                /** A duration such as `90s`, `1.5h` or `1h30m`, in milliseconds. */
                export function parseDuration(text) {
                  const parts = [...text.matchAll(/(\d+(?:\.\d+)?)(ms|s|m|h|d)/g)];
                  const whole = parts[0]?.index === 0 && text.endsWith(parts.at(-1)[0]);
                  if (!whole) throw new RangeError(`Not a duration: ${text}`);
                  return parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * UNITS[unit], 0);
          - { tool: run_tests }
      - calls:
          - { tool: submit, input: { status: done, summary: Add up every part of a duration } }

  - role: reviewer
    replies:
      - text: The change checks where the parts begin and end, but not what lies between them.
        calls:
          - tool: run_command
            input:
              command: node -e "import('./src/index.js').then((t) => console.log(t.parseDuration('1h-30m')))"
      - calls:
          - tool: write_file
            input:
              path: test/duration-gaps.test.js
              content: |
                import assert from 'node:assert/strict';
                import { test } from 'node:test';
                import { parseDuration } from '../src/index.js';

                test('AC-42.2 refuses text between the parts', () => {
                  assert.throws(() => parseDuration('1h-30m'), RangeError);
                  assert.throws(() => parseDuration('1h2,5m'), RangeError);
                });
          - { tool: run_tests }
      - calls:
          - tool: write_file
            input:
              path: .forge/runs/42-parseduration-drops-minutes/review-1.md
              content: |
                # Review 1

                Tried: stray text between the parts.

                - F-1 (P1): `1h-30m` is read as 90 minutes, because only the two ends of the text are checked.
                  test: `AC-42.2 refuses text between the parts`
          - { tool: submit, input: { status: done, summary: Show that text between parts is skipped } }

  - role: implementer
    replies:
      - calls:
          - tool: edit_file
            input:
              path: src/duration.js
              old_text: parts[0]?.index === 0 && text.endsWith(parts.at(-1)[0]);
              new_text: parts.length > 0 && parts.map(([part]) => part).join('') === text;
          - { tool: run_tests }
      - calls:
          - { tool: submit, input: { status: done, summary: Require the parts to cover the whole text } }

  - role: reviewer
    replies:
      - calls:
          - tool: run_command
            input:
              command: >-
                node -e "import('./src/index.js').then((t) => { for (const text of ['', ' 1h', '1h 30m', '1..5s'])
                assert.throws(() => t.parseDuration(text), RangeError); })"
      - calls:
          - tool: write_file
            input:
              path: .forge/runs/42-parseduration-drops-minutes/review-2.md
              content: |
                # Review 2

                Tried: empty text, a space before and between parts, and a doubled decimal point. Each throws a
                RangeError. The fix for the first review's finding removes its cause.
          - { tool: submit, input: { status: done, summary: Find no further fault } }
