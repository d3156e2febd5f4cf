package dev.silt.metadata;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Bytes;
import com.sun.management.ThreadMXBean;
import dev.silt.metadata.action.ActionJson;
import io.trino.spi.TrinoException;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

/**
 * Makes damaged and odd inputs from good ones. {@code -Dsilt.seed} picks other inputs, and {@code -Dsilt.long} fifty times as many.
 */
public final class Fuzzer
{
    private static final long SEED = Long.getLong("silt.seed", 1);
    private static final int SCALE = System.getProperty("silt.long") == null ? 1 : 50;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final long MAX_ALLOCATED_BYTES = 256 * 1024 * 1024;

    private static final List<String> FRAGMENTS = ImmutableList.of(
            "\"", "\\", "\\u", "\\ud800", "{", "}", "[", "]", ",", ":", "\n", "\r", "\0", " ", "%", "%00", "/", "../", "-", "+", ".", "0", "9999999999", "e999999999", "e-999999999",
            "E9999999999", "é", "😀", "\uFFFD", "null", "NaN", "T", "Z", "(", ")", "'", "`");
    private static final List<String> VALUES = ImmutableList.of(
            "null", "true", "false", "0", "-1", "1", "7", "2147483647", "2147483648", "9223372036854775807", "-9223372036854775808", "9223372036854775808", "1.5", "1e3",
            "1e999999999", "1e-999999999", "NaN", "\"\"", "\" \"", "\"7\"", "\"%\"", "\"a\\u0000b\"", "\"/\"", "\"..\"", "\"x://[\"", "\"file:\"", "\"\\ud800\"", "[]", "{}", "[null]", "[[]]",
            "{\"\":null}", "\"void\"", "\"variant\"", "\"struct\"", "\"map\"", "\"decimal(0,0)\"", "\"+999999999-12-31\"", "\"+300000-01-01T00:00:00Z\"", "\"-80000-01-01 00:00:00\"");

    private final Random random = new Random(SEED);

    /**
     * Fails unless some inputs are accepted and some are not, since a fuzzer that sees only one outcome tests little.
     *
     * @param check asserts on the outcome, and says whether the input was accepted
     */
    public static <T> void run(int rounds, Function<Fuzzer, T> inputs, Predicate<T> check)
    {
        Fuzzer fuzzer = new Fuzzer();
        AtomicReference<T> current = new AtomicReference<>();
        Multiset<Boolean> outcomes = HashMultiset.create();
        Supplier<String> description = () -> "seed %s, round %s, input %s".formatted(SEED, outcomes.size(), current.get() instanceof byte[] bytes ? new String(bytes, UTF_8) : current.get());
        // Only there to name the input that hangs
        assertTimeoutPreemptively(Duration.ofMinutes(5L * SCALE), () -> {
            for (int round = 0; round < rounds * SCALE; round++) {
                current.set(inputs.apply(fuzzer));
                long allocated = THREADS.getCurrentThreadAllocatedBytes();
                try {
                    boolean accepted = check.test(current.get());
                    assertThat(THREADS.getCurrentThreadAllocatedBytes() - allocated).as("bytes allocated").isLessThan(MAX_ALLOCATED_BYTES);
                    outcomes.add(accepted);
                }
                catch (RuntimeException | Error e) {
                    throw new AssertionError(e + " for " + description.get(), e);
                }
            }
        }, description);
        assertThat(Math.min(outcomes.count(true), outcomes.count(false))).as("the rarer of %s", outcomes).isGreaterThan(outcomes.size() / 50);
    }

    /**
     * False if the work ends in a Delta error that has the table's name and this text. Any other failure is thrown.
     */
    public static boolean accepts(String named, Runnable work)
    {
        try {
            work.run();
            return true;
        }
        catch (TrinoException e) {
            if (!e.getErrorCode().getName().startsWith("DELTA_LAKE_") || !e.getMessage().startsWith("Delta table example: ") || !e.getMessage().contains(named)) {
                throw e;
            }
            return false;
        }
    }

    public int below(int bound)
    {
        return random.nextInt(bound);
    }

    public <T> T pick(List<T> choices)
    {
        return choices.get(below(choices.size()));
    }

    public byte[] damage(byte[] original)
    {
        byte[] bytes = original;
        do {
            int from = below(bytes.length + 1);
            int to = Math.min(from + below(below(4) == 0 ? 40 : 3), bytes.length);
            byte[] head = Arrays.copyOf(bytes, from);
            byte[] tail = Arrays.copyOfRange(bytes, to, bytes.length);
            byte[] middle = Arrays.copyOfRange(bytes, from, to);
            bytes = switch (below(10)) {
                case 0 -> head;
                case 1 -> Bytes.concat(head, tail);
                case 2 -> Bytes.concat(head, middle, middle, tail);
                case 3, 4 -> {
                    random.nextBytes(middle);
                    yield Bytes.concat(head, middle, tail);
                }
                case 5 -> {
                    Arrays.fill(middle, (byte) -below(2));
                    yield Bytes.concat(head, middle, tail);
                }
                default -> Bytes.concat(head, pick(FRAGMENTS).getBytes(UTF_8), tail);
            };
        }
        while (below(3) == 0);
        return bytes;
    }

    public String damage(String text)
    {
        return new String(damage(text.getBytes(UTF_8)), UTF_8);
    }

    /**
     * Mostly still JSON, so that it gets past the tokenizer.
     */
    public String damageJson(String json)
    {
        if (below(4) == 0) {
            return damage(json);
        }
        JsonNode root = ActionJson.parse("seed", json);
        do {
            List<Consumer<JsonNode>> places = new ArrayList<>();
            List<JsonNode> nodes = new ArrayList<>();
            collect(root, places, nodes);
            if (!places.isEmpty()) {
                int place = below(places.size());
                places.get(place).accept(switch (below(6)) {
                    case 0 -> MissingNode.getInstance();
                    case 1, 2 -> pick(nodes).deepCopy();
                    case 3 -> TextNode.valueOf(damage(nodes.get(place).asText()));
                    default -> ActionJson.parse("value", pick(VALUES));
                });
            }
        }
        while (below(3) == 0);
        return root.toString();
    }

    private static void collect(JsonNode node, List<Consumer<JsonNode>> places, List<JsonNode> nodes)
    {
        if (node instanceof ObjectNode object) {
            object.forEachEntry((name, child) -> {
                places.add(value -> {
                    var _ = value.isMissingNode() ? object.remove(name) : object.replace(name, value);
                });
                nodes.add(child);
                collect(child, places, nodes);
            });
        }
        else if (node instanceof ArrayNode array) {
            IntStream.range(0, array.size()).forEach(index -> {
                places.add(value -> {
                    var _ = value.isMissingNode() ? array.remove(index) : array.set(index, value);
                });
                nodes.add(array.get(index));
                collect(array.get(index), places, nodes);
            });
        }
    }
}
