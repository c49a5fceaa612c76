version: 1
kind: bug
project: ../../ledger
