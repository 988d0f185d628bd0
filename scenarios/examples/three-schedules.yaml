# One workload under three schedules of compaction.
#
# By dirty ratio the peak is about twice the floor. By elapsed time it is the floor plus one interval's writes. Where
# the store alone decides, there is only a band from "just compacted" to "never compacted", and no promise.
name: three-schedules
history: 7d
duration: 21d
cluster: { platform: generic, brokers: 9, cleanerSpeed: 200MB/s }
streams:
  - name: by-ratio
    partitions: 12
    replicas: 3
    config: { cleanup.policy: compact, compaction.schedule: dirty-ratio }
    writers: &writes
      - { rate: 1000/s, keys: { pattern: uniform, count: 50000000 }, keySize: 36B, valueSize: 1KB, batch: 16 }
  - name: every-six-hours
    partitions: 12
    replicas: 3
    config: { cleanup.policy: compact, compaction.schedule: interval, compaction.interval.ms: 6h }
    writers: *writes
  - name: no-control
    partitions: 12
    replicas: 3
    config: { cleanup.policy: compact, compaction.schedule: no-control }
    writers: *writes
targets:
  - { name: by-ratio, stream: by-ratio, under: 365GB }
  - { name: every-six-hours, stream: every-six-hours, under: 365GB }
  - { name: no-control, stream: no-control, under: 365GB }
