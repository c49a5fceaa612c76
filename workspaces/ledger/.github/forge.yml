version: 1
checks:
  types: npm run typecheck
keys:
  - role: any
    key: MCowBQYDK2VwAyEAeGPyNVpXA6vXfJS8D20b/BG14sVblJ7AJEtTeWR6HE8=
