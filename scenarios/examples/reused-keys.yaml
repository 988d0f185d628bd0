# Reused keys give a saw-tooth above a floor of keys x size x replicas.
#
# 50 million profiles of 1 KB, three times over, are a floor of about 160 GB. A partition gets a pass only once it is
# half dirty, so the size swings up to more than twice that. Plan for the top of the tooth, not for the floor.
name: reused-keys
history: 7d
duration: 14d
cluster: { brokers: 6, cleanerSpeed: 100MB/s }
streams:
  - name: profiles
    partitions: 12
    replicas: 3
    config: { cleanup.policy: compact }
    writers:
      - { rate: 1000/s, keys: { pattern: uniform, count: 50000000 }, keySize: 36B, valueSize: 1KB, batch: 16 }
targets:
  - { name: near-the-floor, stream: profiles, under: 250GB }
  - { name: above-the-teeth, stream: profiles, under: 550GB }
