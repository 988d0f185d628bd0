# On a store that removes on acknowledgement, one stalled subscriber pins everything written since.
#
# The archiver is down for three days: 2,000 messages a second x 1 KB x 3 days is 518 GB. Back at 3,000 a second it
# gains only 1,000 a second on the writers, so the backlog takes six more days to drain.
name: stalled-subscriber
history: 1d
duration: 14d
cluster: { platform: pubsub }
streams:
  - name: clicks
    partitions: 1
    replicas: 1
    config: { message_retention_duration: 14d }
    writers:
      - { rate: 2000/s, keys: { pattern: none }, valueSize: 1KB, batch: 100 }
    readers:
      - { name: dashboard, rate: keeps up }
      - { name: archiver, rate: 3000/s, outages: [{ at: 1d, lasts: 3d }] }
targets:
  - { name: backlog, stream: clicks, under: 100GB }
