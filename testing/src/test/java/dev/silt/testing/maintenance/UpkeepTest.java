package dev.silt.testing.maintenance;

import com.google.common.collect.Sets;
import dev.silt.testing.KernelReader;
import dev.silt.testing.LogFixture;
import dev.silt.testing.ObservedFileSystem;
import dev.silt.testing.SqlTest;
import io.trino.Session;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Shorthands for tests of maintenance, which make a table old by rewriting its times.
 */
abstract class UpkeepTest
        extends SqlTest
{
    private static final Pattern TIME = Pattern.compile("(\"(?:deletionTimestamp|inCommitTimestamp|inCommitTimestampOpt)\":)(\\d+)");

    protected final Session anyRetention = sessionWith("vacuum_min_retention", "0s");

    /**
     * The result rows of ALTER TABLE EXECUTE.
     */
    Map<String, Long> run(String table, String procedure, Object... arguments)
    {
        return execute(anyRetention, "ALTER TABLE %s EXECUTE %s", table, procedure.formatted(arguments)).getMaterializedRows().stream()
                .collect(toImmutableMap(row -> (String) row.getField(0), row -> (Long) row.getField(1)));
    }

    LogFixture log(String table)
    {
        silt.awaitCheckpoints();
        return new LogFixture(folder(table));
    }

    List<String> contents(String table)
    {
        return rows("SELECT * FROM %s", table).stream().sorted().toList();
    }

    List<String> contents(String table, long version)
    {
        return contents(table + " FOR VERSION AS OF " + version);
    }

    List<String> history(String table)
    {
        return execute("SELECT operation FROM \"%s$history\" ORDER BY version", table).getOnlyColumn().map(String.class::cast).toList();
    }

    /**
     * Paths from the folder.
     */
    Set<String> files(Path folder)
    {
        silt.awaitCheckpoints();
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(Files::isRegularFile).map(file -> folder.relativize(file).toString()).collect(toImmutableSet());
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Set<String> dataFiles(String table)
    {
        return Sets.filter(files(folder(table)), path -> !path.startsWith("_delta_log/"));
    }

    Path firstFile(String table, String suffix)
    {
        return folder(table).resolve(dataFiles(table).stream().filter(path -> path.endsWith(suffix)).sorted().findFirst().orElseThrow());
    }

    static Path put(Path file, Duration age)
            throws IOException
    {
        Files.createDirectories(file.getParent());
        return Files.setLastModifiedTime(Files.writeString(file, "stray"), FileTime.from(Instant.now().minus(age)));
    }

    /**
     * Moves all that has happened to a table with no checkpoint into the past.
     */
    void age(String table, Duration by)
            throws IOException
    {
        for (String path : files(folder(table))) {
            Path file = folder(table).resolve(path);
            Instant modified = Files.getLastModifiedTime(file).toInstant();
            if (path.matches("_delta_log/\\d+\\.(json|crc)")) {
                Files.writeString(file, TIME.matcher(Files.readString(file)).replaceAll(time -> time.group(1) + (Long.parseLong(time.group(2)) - by.toMillis())));
            }
            Files.setLastModifiedTime(file, FileTime.from(modified.minus(by)));
        }
    }

    /**
     * Runs a statement, and just before its first request of some kind to a matching path, something else.
     */
    void interleave(ObservedFileSystem.Kind kind, String pathPattern, Runnable ours, Runnable theirs)
    {
        AtomicBoolean done = new AtomicBoolean();
        silt.observing(request -> {
            if (request.kind() == kind && request.path().matches(pathPattern) && done.compareAndSet(false, true)) {
                theirs.run();
            }
        }, ours);
        assertThat(done).isTrue();
    }

    static String commitOf(String table)
    {
        return ".*/" + table + "/_delta_log/\\d{20}\\.json";
    }

    void assertKernelAgrees(String table)
    {
        silt.awaitCheckpoints();
        assertThat(KernelReader.rows(folder(table))).isEqualTo(KernelReader.rows(execute("TABLE " + table)));
    }
}
