# A rented broker that offers only retention by age holds rate x retention, however few keys there are.
#
# 2 million devices are 1 GB of latest values, but Kinesis has no compaction: a week of their reports is 1.5 TB.
# Retention cannot go under 24 hours. The reader that is down for two days then misses a day of records.
name: rented-age-only
history: 8d
duration: 10d
cluster: { platform: kinesis }
streams:
  - name: telemetry
    partitions: 8
    replicas: 1
    config: { RetentionPeriodHours: 168 }
    writers:
      - { rate: 5000/s, keys: { pattern: uniform, count: 2000000 }, keySize: 20B, valueSize: 480B, batch: 100 }
    readers:
      - { name: billing, rate: 20000/s, outages: [{ at: 4d, lasts: 2d }] }
changes:
  - { at: 1d, stream: telemetry, config: { RetentionPeriodHours: 24 } }
targets:
  - { name: at-the-shortest-bound, stream: telemetry, under: 250GB, by: 2d }
  - { name: as-if-compacted, stream: telemetry, under: 10GB, by: 2d }
