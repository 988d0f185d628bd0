# Tiered storage keeps the local disk small only while uploads run.
#
# A month is readable and six hours are local. A local segment goes only once it is uploaded, so when uploads stall for
# two days the brokers hold eight times their usual load.
name: tiering
history: 31d
duration: 10d
cluster: { brokers: 6, diskPerBroker: 1TB }
streams:
  - name: events
    partitions: 24
    replicas: 3
    config: { remote.storage.enable: true, retention.ms: 30d, local.retention.ms: 6h }
    writers:
      - { rate: 15000/s, keys: { pattern: none }, valueSize: 1KB, batch: 32 }
changes:
  - { at: 3d, stream: events, uploads: stalled }
  - { at: 5d, stream: events, uploads: running }
targets:
  - { name: replay, stream: events, replayAtLeast: 28d }
