version: 1
kind: bug
project: ../../throttle
