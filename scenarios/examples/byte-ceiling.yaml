# Setting retention.bytes meets the date, and leaves the busiest partition the shortest replay window.
#
# This is the stream of shrink-by-friday. That limit counts for each replica of each partition, and each may hold a
# segment more: 72 x (25 GB + 1 GiB) is just under 2 TB. How far back a reader can go now depends on the write rate.
name: byte-ceiling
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
  - { at: 1h, stream: orders, config: { retention.bytes: 25GB } }
targets:
  - { name: friday, stream: orders, under: 2TB, by: 4d 8h }
  - { name: weekend-replay, stream: orders, replayAtLeast: 3d, by: 4d 8h }
