import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * A virtual clock and its events. Kafka's cleaner cannot be stepped, so each cleaner thread is a real thread, but only
 * one thread ever runs: whichever goes to sleep runs the events until one of them wakes a sleeper.
 */
final class Clock {
    /** Time zero as Kafka sees it. */
    static final long EPOCH = 1_800_000_000_000L;

    /** The order of things that fall on one millisecond. */
    enum Rank { CHANGE, APPEND, UNLINK, PRODUCER_EXPIRY, UPLOAD, RETENTION, CLEANER, SAMPLE }

    interface Action { void run() throws Exception; }

    private record Event(long atMs, Rank rank, long sequence, Action action, Semaphore sleeper) {}

    private final PriorityQueue<Event> events = new PriorityQueue<>(
        Comparator.comparingLong(Event::atMs).thenComparing(Event::rank).thenComparingLong(Event::sequence));
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final long endMs;
    private long sequence;
    long nowMs;

    Clock(long startMs, long endMs) {
        this.nowMs = startMs;
        this.endMs = endMs;
    }

    void at(long atMs, Rank rank, Action action) {
        events.add(new Event(atMs, rank, sequence++, action, null));
    }

    void every(long firstMs, long periodMs, Rank rank, Action action) {
        at(firstMs, rank, () -> {
            action.run();
            every(firstMs + periodMs, periodMs, rank, action);
        });
    }

    /** Starts a thread that may call {@link #sleepUntil}. */
    void spawn(Action body) {
        Semaphore turn = wakeAt(nowMs);
        threads.execute(() -> {
            try {
                turn.acquire();
                body.run();
                runEvents();
            } catch (Throwable failure) {
                ended.completeExceptionally(failure);
            }
        });
    }

    void sleepUntil(long atMs) {
        Semaphore turn = wakeAt(atMs);
        runEvents();
        try {
            turn.acquire();
        } catch (InterruptedException e) {
            throw new CancellationException("the run has ended");
        }
    }

    void run() throws Exception {
        try {
            runEvents();
            ended.get();
        } finally {
            threads.shutdownNow();
            threads.awaitTermination(1, TimeUnit.MINUTES);
        }
    }

    private Semaphore wakeAt(long atMs) {
        Semaphore turn = new Semaphore(0);
        events.add(new Event(atMs, Rank.CLEANER, sequence++, null, turn));
        return turn;
    }

    private void runEvents() {
        try {
            for (Event event = events.remove(); event.atMs <= endMs; event = events.remove()) {
                nowMs = event.atMs;
                if (event.sleeper != null) {
                    event.sleeper.release();
                    return;
                }
                event.action.run();
            }
            ended.complete(null);
        } catch (Exception failure) {
            ended.completeExceptionally(failure);
        }
    }
}
