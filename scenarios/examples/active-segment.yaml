# A quiet stream keeps every superseded value.
#
# 20,000 settings are 60 MB. But no pass reads the active segment, and here one takes a week to close, so the stream
# holds a whole week of writes: 900 times its floor.
name: active-segment
duration: 20d
cluster: { brokers: 6, cleanerSpeed: 100MB/s }
streams:
  - name: settings
    partitions: 50
    replicas: 3
    config: { cleanup.policy: compact }
    writers:
      - { rate: 30/s, keys: { pattern: uniform, count: 20000 }, keySize: 36B, valueSize: 900B, batch: 1 }
targets:
  - { name: small, stream: settings, under: 5GB, by: 3d }
