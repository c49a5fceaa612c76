version: 1
kind: vague
project: ../../billing
