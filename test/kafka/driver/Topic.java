import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.io.IOException;
import java.util.*;
import org.apache.kafka.storage.internals.log.*;

/** A topic's logs: what an operator does to them, and what is measured of them. */
final class Topic {
    static final String COLUMNS =
        "elapsed_s,stream,log_bytes,active_bytes,pending_bytes,index_bytes,segments,passes,peak_log_bytes,peak_file_bytes";

    final String name;
    final List<UnifiedLog> logs = new ArrayList<>();
    final Map<String, String> settings = new HashMap<>();
    boolean uploadsStalled;
    long passes;
    private long peakLogBytes, peakFileBytes;

    Topic(String name) {
        this.name = name;
    }

    LogConfig configure(JsonNode changed) {
        // The internal name lifts the 1 MiB minimum, so that a small scenario can have many segments.
        changed.properties().forEach(setting -> settings.put(
            setting.getKey().equals("segment.bytes") ? LogConfig.INTERNAL_SEGMENT_BYTES_CONFIG : setting.getKey(),
            setting.getValue().asText()));
        LogConfig config = new LogConfig(settings);
        for (UnifiedLog log : logs) log.updateConfig(config);
        return config;
    }

    /** What the remote log manager tells a log once it has copied the closed segments below the last stable offset. */
    void upload() {
        for (UnifiedLog log : logs) {
            if (uploadsStalled || !log.remoteLogEnabled()) return;
            for (LogSegment next : log.logSegments()) {
                if (next.baseOffset() <= log.lastStableOffset()) log.updateHighestOffsetInRemoteStorage(next.baseOffset() - 1);
            }
        }
    }

    static void deleteRecordsBefore(UnifiedLog log, long beforeMs) {
        log.maybeIncrementLogStartOffset(firstOffsetFrom(log, Clock.EPOCH + beforeMs), LogStartOffsetIncrementReason.ClientRecordDeletion);
    }

    private static long firstOffsetFrom(UnifiedLog log, long timestamp) {
        for (LogSegment segment : log.logSegments()) {
            for (var record : segment.log().records()) {
                if (record.offset() >= log.logStartOffset() && record.timestamp() >= timestamp) return record.offset();
            }
        }
        return log.logEndOffset();
    }

    void notePeakLog() {
        peakLogBytes = Math.max(peakLogBytes, logBytes());
    }

    void notePeakFiles() {
        peakFileBytes = Math.max(peakFileBytes, fileBytes());
    }

    /** A row under {@link #COLUMNS}. It starts the peaks afresh. */
    String sample(long nowMs, boolean sparseFiles) throws IOException {
        long logBytes = logBytes(), fileBytes = fileBytes(), activeBytes = 0, indexBytes = 0, segments = 0;
        for (UnifiedLog log : logs) {
            activeBytes += log.activeSegment().size();
            segments += log.numberOfSegments();
            for (LogSegment segment : log.logSegments()) {
                for (AbstractIndex index : List.of(segment.offsetIndex(), segment.timeIndex())) {
                    indexBytes += sparseFiles ? index.sizeInBytes() : index.file().length();
                }
            }
        }
        String row = String.format(Locale.ROOT, "%d,%s,%d,%d,%d,%d,%d,%d,%d,%d", nowMs / 1000, name, logBytes, activeBytes,
            fileBytes - logBytes, indexBytes, segments, passes, Math.max(peakLogBytes, logBytes), Math.max(peakFileBytes, fileBytes));
        peakLogBytes = peakFileBytes = 0;
        return row;
    }

    private long logBytes() {
        return logs.stream().mapToLong(UnifiedLog::size).sum();
    }

    /** Every .log file on disk: live, released but not yet unlinked, or being written by a pass. */
    private long fileBytes() {
        return logs.stream().flatMap(log -> Arrays.stream(log.dir().listFiles()))
            .filter(file -> file.getName().contains(".log")).mapToLong(File::length).sum();
    }
}
