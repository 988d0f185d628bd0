import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.apache.kafka.storage.internals.log.*;
import org.apache.kafka.storage.internals.utils.Throttler;

/** A broker's cleaner threads from their start to their stop: the loop of Kafka's LogCleaner, in virtual time. */
final class Cleaners {
    private final Broker broker;
    private final Clock clock;
    private final JsonNode config;
    private final double bytesPerMs;
    private final int threadCount;
    private final Throttler sharedThrottle;
    private long throttledUntilMs = Long.MIN_VALUE;
    private boolean stopped;

    Cleaners(Broker broker, JsonNode config, double bytesPerSecond) {
        this.broker = broker;
        this.clock = broker.clock;
        this.config = config;
        this.bytesPerMs = bytesPerSecond / 1000;
        this.threadCount = config.path("log.cleaner.threads").asInt(CleanerConfig.LOG_CLEANER_THREADS);
        double limit = config.path("log.cleaner.io.max.bytes.per.second").asDouble(Double.MAX_VALUE);
        this.sharedThrottle = new Throttler(limit, 300, "cleaner-io", "bytes", new KafkaTime(clock) {
            @Override public void sleep(long ms) {
                throttledUntilMs = clock.nowMs + ms;
                clock.sleepUntil(throttledUntilMs);
            }
        });
        for (int i = 0; i < threadCount; i++) clock.spawn(() -> new Worker().run());
    }

    void stop() {
        stopped = true;
    }

    /** One thread. It is its cleaner's throttle, because that is where Kafka reports each read and write. */
    private final class Worker extends Throttler {
        private final Cleaner cleaner;
        private double busyUntilMs;

        Worker() throws Exception {
            super(Double.MAX_VALUE, 300, "worker-io", "bytes", broker.time);
            long mapBytes = config.path("log.cleaner.dedupe.buffer.size").asLong(CleanerConfig.LOG_CLEANER_DEDUPE_BUFFER_SIZE);
            double loadFactor = config.path("log.cleaner.io.buffer.load.factor").asDouble(CleanerConfig.LOG_CLEANER_DEDUPE_BUFFER_LOAD_FACTOR);
            int bufferBytes = CleanerConfig.LOG_CLEANER_IO_BUFFER_SIZE / threadCount / 2;
            var keyMap = new SkimpyOffsetMap((int) (mapBytes / threadCount), CleanerConfig.HASH_ALGORITHM);
            cleaner = new Cleaner(0, keyMap, bufferBytes, 2 << 20, loadFactor, this, broker.time, partition -> {
                if (stopped) throw new ThreadShutdownException();
            });
        }

        void run() throws Exception {
            long backoffMs = config.path("log.cleaner.backoff.ms").asLong(CleanerConfig.LOG_CLEANER_BACKOFF_MS);
            while (!stopped) {
                var dirty = broker.manager.grabFilthiestCompactedLog(broker.time, new PreCleanStats());
                if (dirty.isPresent()) clean(dirty.get());
                if (stopped) return;
                broker.notePeakLog();
                var deletable = broker.manager.deletableLogs();
                for (UnifiedLog log : deletable.values()) log.deleteOldSegments();
                broker.manager.doneDeleting(List.copyOf(deletable.keySet()));
                if (dirty.isEmpty()) clock.sleepUntil(clock.nowMs + backoffMs);
            }
        }

        private void clean(LogToClean dirty) throws Exception {
            busyUntilMs = clock.nowMs;
            long endOffset = dirty.firstDirtyOffset();
            try {
                endOffset = cleaner.clean(dirty).getKey();
                broker.topics.get(dirty.topicPartition().topic()).passes++;
            } catch (ThreadShutdownException e) {
                // A stopped pass leaves the checkpoint where it was.
            } catch (IllegalArgumentException e) {
                if (!e.getMessage().startsWith("Attempt to append to a full")) throw e;
                broker.manager.markPartitionUncleanable(dirty.log().parentDir(), dirty.topicPartition());
                broker.indexOverflowed = true;
            }
            broker.manager.doneCleaning(dirty.topicPartition(), broker.dataDir, endOffset);
        }

        @Override public void maybeThrottle(double bytes) {
            if (bytesPerMs > 0) {
                // Kafka's throttle sleeps while it holds its lock, so the other threads queue behind the sleeper.
                while (throttledUntilMs > clock.nowMs) clock.sleepUntil(throttledUntilMs);
                sharedThrottle.maybeThrottle(bytes);
                busyUntilMs = Math.max(busyUntilMs, clock.nowMs) + bytes / bytesPerMs;
                clock.sleepUntil((long) Math.floor(busyUntilMs));
            }
            broker.notePeakLog();
        }
    }
}
