version: 1
kind: contradiction
project: ../../ledger
