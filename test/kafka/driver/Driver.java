import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.common.utils.Utils;

/**
 * Runs Kafka's own log and cleaner classes under a virtual clock. Each argument is a folder with plan.json and
 * batches.csv; the driver adds series.csv to it, and prints a line of JSON about the run.
 */
public final class Driver {
    public static void main(String[] folders) throws Exception {
        for (String folder : folders) run(Path.of(folder));
    }

    private static void run(Path folder) throws Exception {
        long startNs = System.nanoTime();
        JsonNode plan = new ObjectMapper().readTree(folder.resolve("plan.json").toFile());
        File dataDir = folder.resolve("data").toFile();
        Clock clock = new Clock(-plan.get("historyMs").asLong(), plan.get("durationMs").asLong());
        Broker broker = new Broker(plan, clock, dataDir);
        try (var batches = Files.newBufferedReader(folder.resolve("batches.csv"));
             var series = new PrintWriter(Files.newBufferedWriter(folder.resolve("series.csv")))) {
            series.println(Topic.COLUMNS);
            clock.every(0, plan.get("sampleEveryMs").asLong(), Clock.Rank.SAMPLE, () -> {
                for (Topic topic : broker.topics.values()) series.println(topic.sample(clock.nowMs, plan.get("sparseFiles").asBoolean()));
            });
            new Producers(broker, batches).scheduleNext();
            clock.run();
            System.out.printf("{\"seconds\": %s, \"indexOverflowed\": %b}%n", (System.nanoTime() - startNs) / 1e9, broker.indexOverflowed);
        } catch (Exception failure) {
            throw new IllegalStateException(folder + " failed at " + clock.nowMs + " ms", failure);
        } finally {
            broker.close();
            Utils.delete(dataDir);
        }
    }
}
