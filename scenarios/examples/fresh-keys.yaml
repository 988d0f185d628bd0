# Nothing is superseded, so nothing is reclaimed however long you wait.
#
# The key is a payment's id, and no payment is written twice. Passes run, rewrite every byte and keep them all.
name: fresh-keys
history: 14d
duration: 60d
cluster: { brokers: 6, cleanerSpeed: 100MB/s }
streams:
  - name: payments
    partitions: 24
    replicas: 3
    config: { cleanup.policy: compact }
    writers:
      - { rate: 600/s, keys: { pattern: fresh }, keySize: 36B, valueSize: 900B, batch: 8 }
targets:
  - { name: budget, stream: payments, under: 3TB, by: 30d }
