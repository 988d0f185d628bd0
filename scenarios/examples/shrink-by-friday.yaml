# A team turns on compaction to meet a deadline, and misses it.
#
# The topic holds a week of orders, about 9 TB, and must be under 2 TB by Friday. Its live values are only 1.4 TB, so
# compaction looks like enough. But each pass covers 5 million keys and rewrites its partition from the start, and a
# partition must be half dirty before it gets one. Try `streamfit compare shrink-by-friday` for what does work.
name: shrink-by-friday
start: 2027-01-04 09:00 Europe/Berlin
history: 10d
duration: 14d
cluster:
  brokers: 6
  diskPerBroker: 4TB
  cleanerSpeed: 50MB/s
streams:
  - name: orders
    partitions: 24
    replicas: 3
    config: { cleanup.policy: delete, retention.ms: 7d }
    writers:
      - name: updates
        rate: 4000/s
        keys: { pattern: zipf, count: 400000000, exponent: 0.7 }
        keySize: 36B
        valueSize: { median: 800B, p99: 6KB }
        deletes: 2%
        batch: 16
changes:
  - { at: 1h, stream: orders, config: { cleanup.policy: compact } }
targets:
  - { name: friday, stream: orders, under: 2TB, by: 2027-01-08 17:00 }
