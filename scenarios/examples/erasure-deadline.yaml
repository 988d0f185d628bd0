# A tombstone is not an erasure: compaction sets no date unless a maximum lag does.
#
# Deleted users must be unreadable within 30 days. Both topics get the same writes. The first takes months to be half
# dirty, and keeps old values until then. The second sets a maximum lag, which rolls segments and forces passes.
name: erasure-deadline
duration: 365d
cluster: { brokers: 6, cleanerSpeed: 100MB/s }
streams:
  - name: users
    partitions: 12
    replicas: 3
    config: { cleanup.policy: compact }
    writers: &writes
      - rate: 5/s
        keys: { pattern: uniform, count: 80000000, existing: 80000000 }
        keySize: 36B
        valueSize: 2KB
        deletes: 1%
        batch: 1
  - name: users-with-max-lag
    partitions: 12
    replicas: 3
    config: { cleanup.policy: compact, max.compaction.lag.ms: 10d }
    writers: *writes
targets:
  - { name: by-default, stream: users, eraseWithin: 30d }
  - { name: with-max-lag, stream: users-with-max-lag, eraseWithin: 30d }
