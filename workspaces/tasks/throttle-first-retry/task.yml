version: 1
kind: contradiction
project: ../../throttle
