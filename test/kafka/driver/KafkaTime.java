import org.apache.kafka.common.utils.Time;

/** The virtual clock as Kafka's classes read it. */
class KafkaTime implements Time {
    private final Clock clock;

    KafkaTime(Clock clock) {
        this.clock = clock;
    }

    @Override public long milliseconds() { return Clock.EPOCH + clock.nowMs; }

    @Override public long nanoseconds() { return milliseconds() * 1_000_000; }

    @Override public void sleep(long ms) { throw new IllegalStateException("only the cleaner's throttle may sleep"); }
}
