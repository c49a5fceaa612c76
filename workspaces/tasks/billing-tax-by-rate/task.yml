version: 1
kind: feature
project: ../../billing
