# Compaction plus retention.ms removes the latest value of live keys.
#
# `compact,delete` sounds like "keep every key, and trim old history". It is not: retention.ms takes whole segments,
# so an account that has not changed for a week loses its only value.
name: keyed-plus-age
history: 30d
duration: 30d
cluster: { brokers: 6, cleanerSpeed: 100MB/s }
streams:
  - name: accounts
    partitions: 24
    replicas: 3
    config: { cleanup.policy: compact }
    writers:
      - {
          rate: 300/s,
          keys: { pattern: zipf, count: 200000000, exponent: 0.9 },
          keySize: 36B,
          valueSize: 2KB,
          batch: 8,
        }
changes:
  - { at: 1d, stream: accounts, config: { cleanup.policy: "compact,delete", retention.ms: 7d } }
targets:
  - { name: smaller, stream: accounts, under: 1TB, by: 2d }
  - { name: every-account, stream: accounts, keepAllKeys: true }
