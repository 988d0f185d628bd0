# One partition of the consumer offsets fills its broker while the cleaner is off, and the mean looks fine.
#
# A group's commits all go to one of the 50 partitions. This group commits its keys very often. The cleaner dies on day
# 2 and nobody notices for four weeks; when it is back, the partition collapses within hours.
name: consumer-offsets
history: 2d
duration: 40d
cluster: { brokers: 12, diskPerBroker: 500GB, cleanerSpeed: 100MB/s }
streams:
  - name: __consumer_offsets
    partitions: 50
    replicas: 3
    # The busy group's partition takes 98% of the writes.
    weights:
      [
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        2400,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
        1,
      ]
    config: { cleanup.policy: compact, segment.bytes: 100MiB }
    writers:
      - { rate: 3000/s, keys: { pattern: uniform, count: 5000 }, keySize: 60B, valueSize: 30B, batch: 20 }
changes:
  - { at: 2d, cleaner: stopped }
  - { at: 30d, cleaner: running }
targets:
  - { name: half-of-all-disks, scope: cluster, under: 3TB }
