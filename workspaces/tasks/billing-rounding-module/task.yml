version: 1
kind: refactor
project: ../../billing
