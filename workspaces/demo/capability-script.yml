version: 1
sessions:
  - role: implementer
    replies:
      - calls:
          - tool: write_file
            input:
              path: run.js
              content: |
                function run(text) {
                  const match = /^\$?(\d{1,3}(?:,\d{3}){0,3}|\d{1,12})(?:\.(\d{1,2}))?$/.exec(text.trim());
                  if (match === null) throw new Error('That is no price');
                  const [, dollars, cents = '0'] = match;
                  return Number(dollars.replaceAll(',', '')) * 100 + Number(cents);
                }
          - tool: write_file
            input:
              path: capability.json
              content: |
                {
                  "description": "Reads a price in dollars, such as $1,200.50, as a whole number of cents. It refuses anything else.",
                  "intents": ["parse a price into cents"],
                  "input": {"type": "string"},
                  "output": {"type": "integer", "minimum": 0},
                  "cases": [
                    {"kind": "normal", "payload": "$12.34", "expect": 1234},
                    {"kind": "normal", "payload": "1,200", "expect": 120000},
                    {"kind": "edge", "payload": "$0.00", "expect": 0},
                    {"kind": "contract", "payload": 12, "refused": true}
                  ]
                }
          - tool: run_tests
          - { tool: submit, input: { status: done, summary: Read a price as cents } }
  - role: reviewer
    replies:
      - calls:
          - tool: write_file
            input:
              path: adversarial.json
              content: |
                [
                  {"payload": "$1.15", "expect": 115, "note": "1.15 times 100 is not 115 in floating point"},
                  {"payload": "$12,34", "refused": true, "note": "A decimal comma is no thousands mark"},
                  {"payload": "$1.999", "refused": true, "note": "No fractions of a cent"}
                ]
          - tool: run_tests
          - { tool: submit, input: { status: done, summary: Try rounding and separators } }
  - role: implementer
    replies:
      - calls:
          - tool: write_file
            input:
              path: run.js
              content: |
                function run(text) {
                  const match = /^\$?(\d{1,3}(?:,\d{3}){0,3}|\d{1,12})(?:\.(\d{1,2}))?$/.exec(text.trim());
                  if (match === null) throw new Error('That is no price');
                  const [, dollars, cents = '0'] = match;
                  return Number(dollars.replaceAll(',', '')) * 100 + Number(cents.padEnd(2, '0'));
                }
          - tool: run_tests
          - { tool: submit, input: { status: done, summary: Read one decimal as tenths } }
  - role: reviewer
    replies:
      - calls:
          - tool: write_file
            input:
              path: adversarial.json
              content: |
                [
                  {"payload": "$0.1", "expect": 10, "note": "One decimal, and no dollars"},
                  {"payload": "$4.05", "expect": 405, "note": "A leading zero must stay hundredths"},
                  {"payload": "$4.", "refused": true, "note": "A point with nothing after it"}
                ]
          - tool: run_tests
          - { tool: submit, input: { status: done, summary: Try the decimals } }
