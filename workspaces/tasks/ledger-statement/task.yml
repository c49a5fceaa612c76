version: 1
kind: feature
project: ../../ledger
