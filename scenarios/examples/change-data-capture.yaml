# A change-data-capture topic is as large as its table, and a purge makes it grow before it shrinks.
#
# The connector first writes a snapshot of 300 million rows, then their changes. On day 20 the application deletes 40%
# of the rows. Their tombstones are new records, and the rows go only when a partition is next dirty enough for a pass.
name: change-data-capture
duration: 60d
cluster: { brokers: 6, cleanerSpeed: 100MB/s, config: { log.cleaner.dedupe.buffer.size: 1GiB } }
streams:
  - name: customers
    partitions: 24
    replicas: 3
    config: { cleanup.policy: compact }
    writers:
      - name: snapshot
        rate: 10000/s
        until: 30000s
        keys: { pattern: cycle, count: 300000000, space: rows }
        keySize: 40B
        valueSize: 1200B
        batch: 100
      # A change carries the row before and after. The skew is that of LinkBench's writes.
      - name: changes
        rate: 150/s
        from: 30000s
        keys: { pattern: zipf, count: 300000000, exponent: 0.7, space: rows }
        keySize: 40B
        valueSize: 2KB
        batch: 4
changes:
  - { at: 20d, stream: customers, purge: 40%, over: 6h }
targets:
  - { name: after-the-purge, stream: customers, under: 1.5TB, by: 22d }
