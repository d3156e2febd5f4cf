package dev.silt.metadata.feature;

import com.google.common.base.Enums;
import com.google.common.collect.ImmutableList;
import com.google.common.math.LongMath;
import com.google.common.primitives.Longs;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.schema.ColumnMapping;
import io.airlift.units.DataSize;
import org.apache.parquet.format.CompressionCodec;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static java.util.Locale.ENGLISH;

/**
 * The table properties that we act on. Keys and values match without regard to letter case.
 */
public record TableConfiguration(Map<String, String> entries)
{
    public static final String APPEND_ONLY = "delta.appendOnly";
    public static final String CHANGE_DATA_FEED = "delta.enableChangeDataFeed";
    public static final String CHECKPOINT_INTERVAL = "delta.checkpointInterval";
    public static final String CHECKPOINT_POLICY = "delta.checkpointPolicy";
    public static final String CHECKPOINT_PROTECTION_VERSION = "delta.requireCheckpointProtectionBeforeVersion";
    public static final String COLUMN_MAPPING_MODE = "delta.columnMapping.mode";
    public static final String COMPRESSION_CODEC = "delta.parquet.compression.codec";
    public static final String CONSTRAINT_PREFIX = "delta.constraints.";
    public static final String DELETION_VECTORS = "delta.enableDeletionVectors";
    public static final String FILE_RETENTION = "delta.deletedFileRetentionDuration";
    public static final String ICEBERG_COMPAT_V1 = "delta.enableIcebergCompatV1";
    public static final String ICEBERG_COMPAT_V2 = "delta.enableIcebergCompatV2";
    public static final String IN_COMMIT_TIMESTAMPS = "delta.enableInCommitTimestamps";
    public static final String ISOLATION_LEVEL = "delta.isolationLevel";
    public static final String LOG_CLEANUP = "delta.enableExpiredLogCleanup";
    public static final String LOG_RETENTION = "delta.logRetentionDuration";
    public static final String ROW_TRACKING = "delta.enableRowTracking";
    public static final String STATISTICS_AS_JSON = "delta.checkpoint.writeStatsAsJson";
    public static final String STATISTICS_AS_STRUCT = "delta.checkpoint.writeStatsAsStruct";
    public static final String STATISTICS_COLUMN_COUNT = "delta.dataSkippingNumIndexedCols";
    public static final String TARGET_FILE_SIZE = "delta.targetFileSize";
    public static final String TIMESTAMPS_SINCE_TIME = "delta.inCommitTimestampEnablementTimestamp";
    public static final String TIMESTAMPS_SINCE_VERSION = "delta.inCommitTimestampEnablementVersion";
    public static final String TRANSACTION_RETENTION = "delta.setTransactionRetentionDuration";
    public static final String TYPE_WIDENING = "delta.enableTypeWidening";
    public static final String VARIANT_SHREDDING = "delta.enableVariantShredding";

    /**
     * These say since when a table has in-commit timestamps, unless it always had them.
     */
    public static final List<String> TIMESTAMP_ENABLEMENT = ImmutableList.of(TIMESTAMPS_SINCE_VERSION, TIMESTAMPS_SINCE_TIME);
    public static final Duration DEFAULT_FILE_RETENTION = Duration.ofDays(7);

    private static final Pattern SIZE = Pattern.compile("([1-9]\\d{0,17})\\s*(?:([kmgt])i?)?b?");
    private static final Pattern INTERVAL_PART = Pattern.compile("\\s*(\\d{1,9})\\s*(week|day|hour|minute|second|millisecond|microsecond)s?\\s*");

    public Optional<String> get(String key)
    {
        return entries.entrySet().stream()
                .filter(entry -> entry.getKey().equalsIgnoreCase(key) && entry.getValue() != null)
                .map(entry -> entry.getValue().strip())
                .findFirst();
    }

    public boolean isEnabled(String key)
    {
        return flag(key, false);
    }

    public boolean flag(String key, boolean whenAbsent)
    {
        return get(key).map(Boolean::parseBoolean).orElse(whenAbsent);
    }

    public Optional<Long> number(String key)
    {
        return get(key).map(text -> Optional.ofNullable(Longs.tryParse(text)).orElseThrow(() -> invalid(key, text)));
    }

    /**
     * Reads Spark's spelling, such as {@code interval 1 week 2 days}.
     */
    public Optional<Duration> interval(String key)
    {
        return get(key).map(text -> {
            String parts = text.toLowerCase(ENGLISH).replaceFirst("^interval\\s", "");
            Matcher matcher = INTERVAL_PART.matcher(parts);
            Duration total = Duration.ZERO;
            do {
                if (!matcher.lookingAt()) {
                    throw invalid(key, text);
                }
                String unit = matcher.group(2).replace("isecond", "i").replace("osecond", "o");
                total = total.plus(ChronoUnit.valueOf(unit.toUpperCase(ENGLISH) + "S").getDuration().multipliedBy(Long.parseLong(matcher.group(1))));
                matcher.region(matcher.end(), parts.length());
            }
            while (matcher.regionStart() < parts.length());
            return total;
        });
    }

    public ColumnMapping columnMapping()
    {
        return get(COLUMN_MAPPING_MODE)
                .map(text -> Enums.getIfPresent(ColumnMapping.class, text.toUpperCase(ENGLISH)).toJavaUtil().orElseThrow(() -> invalid(COLUMN_MAPPING_MODE, text)))
                .orElse(ColumnMapping.NONE);
    }

    public Optional<Long> checkpointInterval()
    {
        return number(CHECKPOINT_INTERVAL).filter(interval -> interval > 0);
    }

    public Duration tombstoneRetention()
    {
        return interval(FILE_RETENTION).orElse(DEFAULT_FILE_RETENTION);
    }

    /**
     * Empty also for a codec that we cannot write, such as LZ4: the protocol lets a writer use its default then.
     */
    public Optional<CompressionCodec> compressionCodec()
    {
        return get(COMPRESSION_CODEC).map(name -> switch (name.toLowerCase(ENGLISH)) {
            case "none", "uncompressed" -> CompressionCodec.UNCOMPRESSED;
            case "snappy" -> CompressionCodec.SNAPPY;
            case "gzip" -> CompressionCodec.GZIP;
            case "zstd" -> CompressionCodec.ZSTD;
            default -> null;
        });
    }

    /**
     * Reads Spark's spelling, such as {@code 104857600} or {@code 100mb}.
     */
    public Optional<DataSize> targetFileSize()
    {
        return get(TARGET_FILE_SIZE).map(text -> {
            Matcher matcher = SIZE.matcher(text.toLowerCase(ENGLISH));
            if (!matcher.matches()) {
                throw invalid(TARGET_FILE_SIZE, text);
            }
            int shift = matcher.group(2) == null ? 0 : 10 * ("kmgt".indexOf(matcher.group(2)) + 1);
            return DataSize.ofBytes(LongMath.saturatedMultiply(Long.parseLong(matcher.group(1)), 1L << shift));
        });
    }

    public boolean isSerializable()
    {
        return get(ISOLATION_LEVEL).filter("Serializable"::equalsIgnoreCase).isPresent();
    }

    private static MalformedException invalid(String key, String value)
    {
        return new MalformedException("property %s has the invalid value '%s'".formatted(key, value));
    }
}
