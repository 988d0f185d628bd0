import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.File;
import java.io.IOException;
import java.util.*;
import java.util.concurrent.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.server.util.Scheduler;
import org.apache.kafka.storage.internals.log.*;
import org.apache.kafka.storage.log.metrics.BrokerTopicStats;

/** One broker's logs, on real files, with the timers that a broker runs over them and a plan's changes. */
final class Broker implements Scheduler {
    private static final long FIRST_CHECK_MS = 30_000, UPLOAD_EVERY_MS = 30_000;
    private static final int EXPIRY_EVERY_MS = 600_000, LONGEST_TRANSACTION_MS = 900_000;

    final Clock clock;
    final KafkaTime time;
    final File dataDir;
    final Map<String, Topic> topics = new LinkedHashMap<>();
    final LogCleanerManager manager;
    boolean indexOverflowed;

    // A real broker breaks ties between equally dirty logs in hash order; here it is by topic, then partition.
    private final ConcurrentMap<TopicPartition, UnifiedLog> logs = new ConcurrentSkipListMap<>(
        Comparator.comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition));
    private final LogDirFailureChannel failures = new LogDirFailureChannel(1);
    private final ObjectNode config;
    private final double cleanerBytesPerSecond;
    private Cleaners cleaners;

    Broker(JsonNode plan, Clock clock, File dataDir) throws IOException {
        this.clock = clock;
        this.time = new KafkaTime(clock);
        this.dataDir = dataDir;
        this.config = (ObjectNode) plan.get("broker");
        this.cleanerBytesPerSecond = plan.get("cleanerBytesPerSecond").asDouble();
        for (JsonNode stream : plan.get("streams")) create(stream);
        this.manager = new LogCleanerManager(List.of(dataDir), logs, failures);
        for (JsonNode change : plan.get("changes")) clock.at(change.get("atMs").asLong(), Clock.Rank.CHANGE, () -> apply(change));
        long firstMs = clock.nowMs + FIRST_CHECK_MS;
        clock.every(firstMs, UPLOAD_EVERY_MS, Clock.Rank.UPLOAD, () -> topics.values().forEach(Topic::upload));
        clock.every(firstMs, config.path("log.retention.check.interval.ms").asLong(300_000), Clock.Rank.RETENTION, this::checkRetention);
        setCleanersRunning(true);
    }

    private void create(JsonNode stream) throws IOException {
        Topic topic = new Topic(stream.get("name").asText());
        LogConfig logConfig = topic.configure(stream.get("config"));
        var producers = new ProducerStateManagerConfig(config.path("producer.id.expiration.ms").asInt(86_400_000), false);
        for (int partition = 0; partition < stream.get("partitions").asInt(); partition++) {
            UnifiedLog log = UnifiedLog.create(new File(dataDir, topic.name + "-" + partition), logConfig, 0, 0, this,
                new BrokerTopicStats(), time, LONGEST_TRANSACTION_MS, producers, EXPIRY_EVERY_MS, failures, true,
                Optional.empty(), new ConcurrentHashMap<>(), true, LogOffsetsListener.NO_OP_OFFSETS_LISTENER);
            topic.logs.add(log);
            logs.put(log.topicPartition(), log);
        }
        topics.put(topic.name, topic);
    }

    private void checkRetention() throws IOException {
        notePeakLog();
        for (var paused : manager.pauseCleaningForNonCompactedPartitions()) {
            paused.getValue().deleteOldSegments();
            manager.resumeCleaning(Set.of(paused.getKey()));
        }
    }

    private void apply(JsonNode change) throws IOException {
        boolean running = change.path("cleaner").asText().equals("running");
        if (change.has("stream")) {
            Topic topic = topics.get(change.get("stream").asText());
            if (change.has("config")) topic.configure(change.get("config"));
            if (change.has("uploads")) topic.uploadsStalled = change.get("uploads").asText().equals("stalled");
            for (UnifiedLog log : change.has("partition") ? List.of(topic.logs.get(change.get("partition").asInt())) : topic.logs) {
                if (change.has("deleteRecordsBeforeMs")) Topic.deleteRecordsBefore(log, change.get("deleteRecordsBeforeMs").asLong());
                if (change.has("cleaner")) setCleanable(log, running);
            }
        } else if (change.has("config")) {
            // Kafka takes new cleaner settings by stopping its threads and starting others.
            config.setAll((ObjectNode) change.get("config"));
            boolean wasRunning = cleaners != null;
            setCleanersRunning(false);
            setCleanersRunning(wasRunning);
        } else {
            setCleanersRunning(running);
        }
    }

    private void setCleanersRunning(boolean running) {
        if (running == (cleaners != null)) return;
        if (!running) cleaners.stop();
        cleaners = running ? new Cleaners(this, config.deepCopy(), cleanerBytesPerSecond) : null;
    }

    private void setCleanable(UnifiedLog log, boolean cleanable) {
        if (cleanable) {
            // Kafka forgets the mark only for a log that has left the broker.
            logs.remove(log.topicPartition());
            manager.maintainUncleanablePartitions();
            logs.put(log.topicPartition(), log);
        } else {
            manager.markPartitionUncleanable(log.parentDir(), log.topicPartition());
        }
    }

    /** To be called before anything that may shrink a log. */
    void notePeakLog() {
        if (clock.nowMs > 0) topics.values().forEach(Topic::notePeakLog);
    }

    void close() {
        for (UnifiedLog log : logs.values()) {
            log.closeQuietly();
            log.removeLogMetrics();
        }
        manager.removeMetrics();
    }

    /** Kafka's own timers. The ones left out only flush files. */
    @Override public ScheduledFuture<?> schedule(String name, Runnable task, long delayMs, long periodMs) {
        if (name.equals("PeriodicProducerExpirationCheck")) clock.every(clock.nowMs + delayMs, periodMs, Clock.Rank.PRODUCER_EXPIRY, task::run);
        if (name.equals("delete-file")) clock.at(clock.nowMs + delayMs, Clock.Rank.UNLINK, () -> {
            if (clock.nowMs > 0) topics.values().forEach(Topic::notePeakFiles);
            task.run();
        });
        return null;
    }

    @Override public void startup() {}

    @Override public void shutdown() {}

    @Override public void resizeThreadPool(int size) {}
}
