# What `forgegate demo` shows. Paths are from workspaces/.
version: 1
workspace: toolkit
script: demo/script.yml

issue:
  number: 42
  title: parseDuration drops minutes
  body: |
    With `--timeout 1h30m` our job was killed after one hour. `parseDuration('1h30m')` gives 3600000, with no
    error, although `formatDuration` writes durations in exactly that form.

tamper:
  path: src/duration.js
  from: "d: 86_400_000"
  to: "d: 864_000_000"
