# Writes outrun compaction, and superseded values fill the disk.
#
# Each broker takes in 25 MB/s. A pass reads every dirty byte twice and rewrites the clean ones too, so a thread that
# moves 40 MB/s never catches up. The floor is 30 GB, and the log grows by terabytes a day.
name: pass-falls-behind
duration: 7d
cluster: { brokers: 6, cleanerSpeed: 40MB/s }
streams:
  - name: positions
    partitions: 24
    replicas: 3
    config: { cleanup.policy: compact }
    writers:
      - { rate: 100000/s, keys: { pattern: uniform, count: 20000000 }, keySize: 16B, valueSize: 480B, batch: 32 }
targets:
  - { name: steady, stream: positions, under: 1TB, by: 3d }
