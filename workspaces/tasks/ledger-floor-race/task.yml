version: 1
kind: fixed
project: ../../ledger
