package dev.silt.testing.spark;

import dev.silt.testing.LogFixture;
import dev.silt.testing.TestingSilt;
import io.trino.testing.MaterializedResult;
import io.trino.testing.MaterializedRow;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZonedDateTime;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * One table as both engines see it. In a statement, {@code $table} stands for its name.
 */
final class Engines
{
    private final TestingSilt silt;
    private final Spark spark;
    private final String name = "t_" + randomNameSuffix();

    Engines(TestingSilt silt, Spark spark)
    {
        this.silt = silt;
        this.spark = spark;
    }

    String name()
    {
        return name;
    }

    Path folder()
    {
        return silt.warehouse().resolve(TestingSilt.SCHEMA).resolve(name);
    }

    LogFixture log()
    {
        return new LogFixture(folder());
    }

    List<String> spark(String sql)
    {
        return spark.sql(sql.replace("$table", "delta.`%s`".formatted(folder())));
    }

    /**
     * Rows in the same text as Spark's.
     */
    List<String> silt(String sql)
    {
        MaterializedResult result = silt.runner().execute(sql.replace("$table", name));
        silt.awaitCheckpoints();
        return result.getMaterializedRows().stream().map(Engines::text).toList();
    }

    /**
     * A copy, which neither engine has cached, in which only the newest version's checkpoint tells what came before that version.
     */
    Engines copyFromCheckpoint()
    {
        long version = log().latestVersion();
        String prefix = "%020d".formatted(version);
        assertThat(log().fileNames()).anyMatch(file -> file.startsWith(prefix + ".checkpoint."));
        Engines copy = new Engines(silt, spark);
        try (Stream<Path> files = Files.walk(folder())) {
            for (Path file : files.toList()) {
                Files.copy(file, copy.folder().resolve(folder().relativize(file)));
            }
            Files.deleteIfExists(copy.log().file(prefix + ".crc"));
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        copy.log().deleteBefore(version);
        return copy;
    }

    private static String text(Object value)
    {
        return switch (value) {
            case null -> "null";
            case MaterializedRow row -> text(row.getFields());
            case List<?> elements -> elements.stream().map(Engines::text).toList().toString();
            case Map<?, ?> map -> new TreeMap<>(map.entrySet().stream().collect(toImmutableMap(entry -> text(entry.getKey()), entry -> text(entry.getValue())))).toString();
            case byte[] bytes -> HexFormat.of().formatHex(bytes);
            case BigDecimal decimal -> decimal.toPlainString();
            case ZonedDateTime time -> time.toInstant().toString();
            default -> value.toString();
        };
    }
}
