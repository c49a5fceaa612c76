version: 1
kind: feature
project: ../../toolkit
