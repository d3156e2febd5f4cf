package dev.silt.metadata.evolution;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.primitives.Longs;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.feature.RowTracking;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.schema.ColumnIds;
import info.debatty.java.stringsimilarity.Levenshtein;

import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

import static java.util.Locale.ENGLISH;

/**
 * How table properties are spelled, which values they take, and who may set them.
 */
public final class PropertyRules
{
    public static final String FEATURE_PREFIX = "delta.feature.";
    public static final String READER_VERSION = "delta.minReaderVersion";
    public static final String WRITER_VERSION = "delta.minWriterVersion";

    private static final Set<String> MAINTAINED = ImmutableSortedSet.orderedBy(String.CASE_INSENSITIVE_ORDER)
            .add(ColumnIds.MAX_ID_PROPERTY, TableConfiguration.CHECKPOINT_PROTECTION_VERSION)
            .addAll(TableConfiguration.TIMESTAMP_ENABLEMENT)
            .addAll(RowTrackingSetup.COLUMN_PREFIXES.keySet())
            .build();
    // Other engines would take these as promises that our writes do not keep
    private static final Pattern UNSUPPORTED = Pattern.compile(
            "delta\\.(coordinatedCommits\\.|redirect|enableIceberg|universalFormat\\.enabledFormats|compatibility\\.symlink|enableChangeDataCapture).*",
            Pattern.CASE_INSENSITIVE);
    private static final int MAX_TYPO_DISTANCE = 2;

    private static final Rule FLAG = oneOf("true", "false");
    private static final Rule INTERVAL = new Rule("an interval in weeks or smaller units, such as 'interval 30 days'", PropertyRules::interval);
    private static final ImmutableSortedMap<String, Rule> KNOWN = ImmutableSortedMap.<String, Rule>orderedBy(String.CASE_INSENSITIVE_ORDER)
            .put(READER_VERSION, number(1, Protocol.READER_FEATURES_VERSION))
            .put(WRITER_VERSION, number(1, Protocol.WRITER_FEATURES_VERSION))
            .put(TableConfiguration.APPEND_ONLY, FLAG)
            .put(TableConfiguration.CHANGE_DATA_FEED, FLAG)
            .put(TableConfiguration.CHECKPOINT_INTERVAL, number(1, Integer.MAX_VALUE))
            .put(TableConfiguration.CHECKPOINT_POLICY, oneOf("classic", "v2"))
            .put(TableConfiguration.COLUMN_MAPPING_MODE, oneOf("none", "name", "id"))
            .put(TableConfiguration.DELETION_VECTORS, FLAG)
            .put(TableConfiguration.IN_COMMIT_TIMESTAMPS, FLAG)
            .put(TableConfiguration.ISOLATION_LEVEL, oneOf("Serializable", "WriteSerializable"))
            .put(TableConfiguration.ROW_TRACKING, FLAG)
            .put(TableConfiguration.TYPE_WIDENING, FLAG)
            .put(TableConfiguration.TARGET_FILE_SIZE, new Rule("a size such as 128mb", PropertyRules::size))
            .put(RowTracking.SUSPENDED, FLAG)
            .put(ColumnList.STATISTICS.key(), new Rule("a list of columns", Optional::of))
            .put("delta.autoOptimize", FLAG)
            .put("delta.autoOptimize.autoCompact", oneOf("true", "false", "auto", "legacy"))
            .put("delta.autoOptimize.optimizeWrite", FLAG)
            .put(TableConfiguration.STATISTICS_AS_JSON, FLAG)
            .put(TableConfiguration.STATISTICS_AS_STRUCT, FLAG)
            .put("delta.checkpointRetentionDuration", INTERVAL)
            .put(TableConfiguration.STATISTICS_COLUMN_COUNT, number(-1, Integer.MAX_VALUE))
            .put("delta.dataSkippingStringPrefixLength", number(0, Integer.MAX_VALUE))
            .put(TableConfiguration.FILE_RETENTION, INTERVAL)
            .put(TableConfiguration.LOG_CLEANUP, FLAG)
            .put("delta.enableFullRetentionRollback", FLAG)
            .put(TableConfiguration.ICEBERG_COMPAT_V1, FLAG)
            .put(TableConfiguration.ICEBERG_COMPAT_V2, FLAG)
            .put(TableConfiguration.VARIANT_SHREDDING, FLAG)
            .put(TableConfiguration.LOG_RETENTION, INTERVAL)
            .put(TableConfiguration.COMPRESSION_CODEC, oneOf("none", "uncompressed", "snappy", "gzip", "lz4", "lz4_raw", "zstd"))
            .put("delta.randomizeFilePrefixes", FLAG)
            .put("delta.randomPrefixLength", number(1, Integer.MAX_VALUE))
            .put(TableConfiguration.TRANSACTION_RETENTION, INTERVAL)
            .buildOrThrow();

    /**
     * @param canonical empty for a value that is not allowed
     */
    private record Rule(String expected, Function<String, Optional<String>> canonical) {}

    private PropertyRules() {}

    /**
     * Whether writers keep the property up to date, so that users neither set it nor need to see it.
     */
    public static boolean isMaintained(String key)
    {
        return MAINTAINED.contains(key);
    }

    public static boolean hasPrefix(String key, String prefix)
    {
        return key.regionMatches(true, 0, prefix, 0, prefix.length());
    }

    static boolean isDelta(String key)
    {
        return hasPrefix(key, "delta.");
    }

    // Time travel by timestamp relies on in-commit timestamps having no gaps
    static boolean outlivesReplace(String key)
    {
        return isMaintained(key) || key.equalsIgnoreCase(TableConfiguration.IN_COMMIT_TIMESTAMPS);
    }

    static String canonicalKey(String typed)
    {
        String key = typed.strip();
        if (key.isEmpty()) {
            throw new MalformedException("a property needs a name");
        }
        if (isMaintained(key)) {
            throw new MalformedException("property %s is maintained by writers, and cannot be set".formatted(key));
        }
        if (KNOWN.containsKey(key)) {
            return KNOWN.ceilingKey(key);
        }
        if (hasPrefix(key, TableConfiguration.CONSTRAINT_PREFIX) || hasPrefix(key, FEATURE_PREFIX)) {
            return key.toLowerCase(ENGLISH);
        }
        return key.equalsIgnoreCase(ColumnList.BLOOM_FILTER.key()) ? ColumnList.BLOOM_FILTER.key() : key.replaceFirst("^(?i)delta\\.", "delta.");
    }

    static String canonicalValue(String key, String value)
    {
        Rule rule = hasPrefix(key, FEATURE_PREFIX) ? oneOf("supported", "enabled") : KNOWN.get(key);
        if (rule != null) {
            return rule.canonical().apply(value.strip()).orElseThrow(() -> new MalformedException("property %s must be %s, not '%s'".formatted(key, rule.expected(), value)));
        }
        if (UNSUPPORTED.matcher(key).matches() && !value.isBlank() && !value.strip().equalsIgnoreCase("false")) {
            throw new MalformedException("property %s turns on what Silt does not write".formatted(key));
        }
        if (isDelta(key)) {
            // Other engines have properties of their own, so only a near miss is taken for a mistake
            KNOWN.keySet().stream().filter(known -> new Levenshtein().distance(key.toLowerCase(ENGLISH), known.toLowerCase(ENGLISH)) <= MAX_TYPO_DISTANCE).findFirst().ifPresent(known -> {
                throw new MalformedException("there is no property %s; did you mean %s?".formatted(key, known));
            });
        }
        return value;
    }

    private static Rule oneOf(String... values)
    {
        return new Rule(String.join(" or ", values), text -> Arrays.stream(values).filter(text::equalsIgnoreCase).findFirst());
    }

    private static Rule number(long min, long max)
    {
        return new Rule("a whole number from %s to %s".formatted(min, max), text -> Optional.ofNullable(Longs.tryParse(text)).filter(value -> value >= min && value <= max).map(String::valueOf));
    }

    private static Optional<String> size(String text)
    {
        try {
            return new TableConfiguration(ImmutableMap.of(TableConfiguration.TARGET_FILE_SIZE, text)).targetFileSize().map(size -> Long.toString(size.toBytes()));
        }
        catch (MalformedException _) {
            return Optional.empty();
        }
    }

    private static Optional<String> interval(String text)
    {
        try {
            return new TableConfiguration(ImmutableMap.of("", text)).interval("")
                    .map(_ -> "interval " + text.toLowerCase(ENGLISH).replaceFirst("^interval", "").replaceAll("\\d+", " $0 ").strip().replaceAll("\\s+", " "));
        }
        catch (MalformedException _) {
            return Optional.empty();
        }
    }
}
