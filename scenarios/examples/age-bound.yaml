# A shorter retention.ms meets the date, and costs replay window.
#
# This is the stream of shrink-by-friday. Cutting retention from a week to 30 hours releases the bytes at the next
# check. A reader can then go back 30 hours, and a key that was not written in that time is gone.
name: age-bound
history: 10d
duration: 14d
cluster: { brokers: 6, diskPerBroker: 4TB }
streams:
  - name: orders
    partitions: 24
    replicas: 3
    config: { cleanup.policy: delete, retention.ms: 7d }
    writers:
      - rate: 4000/s
        keys: { pattern: zipf, count: 400000000, exponent: 0.7 }
        keySize: 36B
        valueSize: { median: 800B, p99: 6KB }
        deletes: 2%
        batch: 16
changes:
  - { at: 1h, stream: orders, config: { retention.ms: 30h } }
targets:
  - { name: friday, stream: orders, under: 2TB, by: 4d 8h }
  - { name: weekend-replay, stream: orders, replayAtLeast: 3d, by: 4d 8h }
