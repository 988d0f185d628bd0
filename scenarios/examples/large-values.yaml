# Few keys, and still a large floor.
#
# 400,000 documents sound like nothing, but at 600 KB each and three replicas the latest values alone are 720 GB.
name: large-values
history: 14d
duration: 21d
cluster: { brokers: 6, cleanerSpeed: 200MB/s }
streams:
  - name: documents
    partitions: 12
    replicas: 3
    config: { cleanup.policy: compact, min.cleanable.dirty.ratio: 0.1 }
    writers:
      - {
          rate: 3/s,
          keys: { pattern: uniform, count: 400000 },
          keySize: 36B,
          valueSize: { min: 300KB, max: 900KB },
          batch: 1,
        }
targets:
  - { name: budget, stream: documents, under: 500GB, by: 7d }
