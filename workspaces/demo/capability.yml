# The life cycle of a capability. The first version has a fault that its reviewer misses, and a user then meets.
version: 1
intent: parse a price into cents
payload: $19.99
report: { payload: $4.5, expect: 450, note: One decimal is tenths of a dollar }
script: demo/capability-script.yml
