# No byte is released between the switch to compaction and its first pass over closed segments.
#
# retention.ms was releasing a segment every few minutes. Switching to `compact` turns it off at once, and the first
# pass must read 5 million keys' worth of log before it rewrites anything. Until it does, the stream only grows.
name: switch-moves-nothing
history: 4d
duration: 12h
sampleEvery: 1m
cluster: { brokers: 3, cleanerSpeed: 20MB/s }
streams:
  - name: inventory
    partitions: 12
    replicas: 3
    config: { cleanup.policy: delete, retention.ms: 3d }
    writers:
      - {
          rate: 800/s,
          keys: { pattern: zipf, count: 100000000, exponent: 0.7 },
          keySize: 36B,
          valueSize: 8KB,
          batch: 4,
        }
changes:
  - { at: 2h, stream: inventory, config: { cleanup.policy: compact } }
targets:
  - { name: within-the-hour, stream: inventory, under: 4TB, by: 3h }
