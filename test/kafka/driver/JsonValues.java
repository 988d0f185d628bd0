import java.nio.charset.StandardCharsets;
import java.util.Random;

/** Values that compress as business events do: the same field names each time, with ids, times, amounts and words. */
final class JsonValues {
    private static final String[] OWNERS = "order customer billing shipping payment item warehouse session".split(" ");
    private static final String[] FIELDS = "Id Status UpdatedAt Amount Channel Verified".split(" ");
    private static final String[] WORDS = ("created paid packed shipped delivered returned cancelled pending "
        + "standard express berlin lisbon toronto osaka mobile desktop").split(" ");

    private final Random random = new Random(1);

    /** At least so many bytes. */
    byte[] next(int bytes) {
        var json = new StringBuilder("{");
        for (int i = 0; json.length() < bytes; i++) {
            String field = FIELDS[i % FIELDS.length];
            json.append('"').append(OWNERS[i / FIELDS.length % OWNERS.length]).append(field).append("\":").append(valueOf(field)).append(',');
        }
        return json.toString().getBytes(StandardCharsets.UTF_8);
    }

    private String valueOf(String field) {
        return switch (field) {
            case "Id" -> '"' + Integer.toHexString(random.nextInt()) + '"';
            case "UpdatedAt" -> "\"2027-01-15T08:" + random.nextInt(10, 60) + ":" + random.nextInt(10, 60) + "Z\"";
            case "Amount" -> random.nextInt(500) + ".99";
            case "Verified" -> String.valueOf(random.nextBoolean());
            default -> '"' + WORDS[random.nextInt(WORDS.length)] + '"';
        };
    }
}
