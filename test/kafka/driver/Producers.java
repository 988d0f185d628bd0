import java.io.BufferedReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.*;
import org.apache.kafka.server.common.RequestLocal;
import org.apache.kafka.storage.internals.log.*;

/**
 * Appends batches as clients and the transaction coordinator would. A batch is a line:
 * time_ms, stream, partition, producer, transaction, and then key, value_bytes, timestamp_ms for each record.
 */
final class Producers {
    /** The default since Kafka 4.0: each marker starts a new epoch. */
    private static final short TRANSACTION_VERSION = 2;
    private static final int FIRST_RECORD_FIELD = 5;
    private static final byte[] ZEROS = new byte[2 << 20];

    private record Writer(UnifiedLog log, long producer) {}

    private static final class Position {
        long producerId;
        short epoch;
        int sequence;

        Position(Writer writer) {
            producerId = writer.producer;
        }

        MemoryRecords endTransaction(ControlRecordType type, long timestamp) {
            var marker = MemoryRecords.withEndTransactionMarker(timestamp, producerId, ++epoch, new EndTransactionMarker(type, 0));
            sequence = 0;
            // A producer that runs out of epochs is given a new id.
            if (epoch == Short.MAX_VALUE) {
                producerId += 1L << 32;
                epoch = 0;
            }
            return marker;
        }
    }

    private final Broker broker;
    private final BufferedReader batches;
    private final JsonValues jsonValues = new JsonValues();
    private final Map<Writer, Position> positions = new HashMap<>();
    private final Map<UnifiedLog, Long> lastAppendMs = new HashMap<>();

    Producers(Broker broker, BufferedReader batches) {
        this.broker = broker;
        this.batches = batches;
    }

    void scheduleNext() throws IOException {
        String line = batches.readLine();
        if (line == null) return;
        String[] fields = line.split(",", -1);
        broker.clock.at(Long.parseLong(fields[0]), Clock.Rank.APPEND, () -> {
            append(fields);
            scheduleNext();
        });
    }

    private void append(String[] fields) throws IOException {
        Topic topic = broker.topics.get(fields[1]);
        UnifiedLog log = topic.logs.get(Integer.parseInt(fields[2]));
        long producer = fields[3].isEmpty() ? RecordBatch.NO_PRODUCER_ID : Long.parseLong(fields[3]);
        String role = fields[4];
        Position position = positions.computeIfAbsent(new Writer(log, producer), Position::new);
        LogSegment before = log.activeSegment();
        if (role.equals("commit") || role.equals("abort")) {
            var type = role.equals("commit") ? ControlRecordType.COMMIT : ControlRecordType.ABORT;
            log.appendAsLeader(position.endTransaction(type, broker.time.milliseconds()), 0, AppendOrigin.COORDINATOR,
                RequestLocal.noCaching(), VerificationGuard.SENTINEL, TRANSACTION_VERSION);
        } else {
            // The broker compresses a topic that names a codec, and then the values must look like real ones.
            SimpleRecord[] records = records(fields, topic.settings.containsKey("compression.type"));
            log.appendAsLeader(producer == RecordBatch.NO_PRODUCER_ID
                ? MemoryRecords.withRecords(Compression.NONE, records)
                : MemoryRecords.withRecords(RecordBatch.CURRENT_MAGIC_VALUE, 0, Compression.NONE, TimestampType.CREATE_TIME,
                    position.producerId, position.epoch, position.sequence, 0, role.equals("data"), records), 0);
            position.sequence += records.length;
        }
        log.updateHighWatermark(log.logEndOffset());
        // A segment that a pass has emptied ages by its file's time, so that must follow the virtual clock too.
        if (before != log.activeSegment()) before.setLastModified(lastAppendMs.get(log));
        lastAppendMs.put(log, broker.time.milliseconds());
    }

    private SimpleRecord[] records(String[] fields, boolean json) {
        var records = new ArrayList<SimpleRecord>();
        for (int i = FIRST_RECORD_FIELD; i < fields.length; i += 3) {
            var key = fields[i].isEmpty() ? null : ByteBuffer.wrap(fields[i].getBytes(StandardCharsets.UTF_8));
            var value = fields[i + 1].isEmpty() ? null : value(Integer.parseInt(fields[i + 1]), json);
            long timestamp = Long.parseLong(fields[i + 2].isEmpty() ? fields[0] : fields[i + 2]);
            records.add(new SimpleRecord(Clock.EPOCH + timestamp, key, value));
        }
        return records.toArray(SimpleRecord[]::new);
    }

    private ByteBuffer value(int bytes, boolean json) {
        return ByteBuffer.wrap(json ? jsonValues.next(bytes) : ZEROS, 0, bytes);
    }
}
