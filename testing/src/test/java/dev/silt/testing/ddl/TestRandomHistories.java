package dev.silt.testing.ddl;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.MoreCollectors;
import dev.silt.metadata.snapshot.SnapshotCache;
import io.trino.Session;
import io.trino.testing.MaterializedResult;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs random DML, DDL and maintenance on two servers, and compares every version that no vacuum gave up with a model, both when it is new and afterwards.
 */
final class TestRandomHistories
        extends DdlTest
{
    private static final int STATEMENTS = 60;

    private final String table = newName();
    private final NavigableMap<Long, TableModel> retained = new TreeMap<>();
    private final List<String> statements = new ArrayList<>();

    private record Content(List<String> columns, List<String> rows)
    {
        Content(TableModel model)
        {
            this(model.columnNames(), model.rows());
        }
    }

    static LongStream seeds()
    {
        return LongStream.rangeClosed(1, System.getProperty("silt.long") == null ? 3 : 30);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyVersionMatchesTheModel(long seed)
            throws IOException
    {
        Random random = new Random(seed);
        TableModel model = new TableModel(table, random, seed % 3 == 0);
        run(random, model.replace());
        retained.put(0L, model.copy());
        for (int step = 1; step < STATEMENTS; step++) {
            long before = retained.lastKey();
            long earlier = random.nextLong(retained.firstKey(), before + 1);
            TableModel unchanged = model.copy();
            // The rarer operations come by turn, so that every history has them
            switch (step % 20) {
                case 9 -> run(random, model.restore(earlier, retained.get(earlier)));
                case 14 -> useClone(random, earlier);
                case 19 -> vacuum(random, earlier);
                default -> run(random, random.nextInt(3) == 0 ? model.maintain() : model.next());
            }
            // Only the last commit of a statement may change rows
            long latest = log(table).latestVersion();
            LongStream.range(before + 1, latest).forEach(version -> retained.put(version, unchanged));
            retained.put(latest, model.copy());
            assertThat(read(table)).as("%s", statements).isEqualTo(new Content(model));
        }
        convertCopy(random, model);

        silt.awaitCheckpoints();
        silt.instance("delta", SnapshotCache.class).invalidateAll();
        assertRetainedVersionsRead();
    }

    /**
     * Asks to keep about the versions from one on.
     */
    private void vacuum(Random random, long version)
    {
        Map<Long, Instant> times = execute("SELECT version, \"timestamp\" FROM \"%s$history\"", table).getMaterializedRows().stream()
                .collect(toImmutableMap(row -> (Long) row.getField(0), row -> ((ZonedDateTime) row.getField(1)).toInstant()));
        long retention = Math.max(0, Duration.between(times.get(version), Instant.now()).toMillis());
        long oldest = run(random, "ALTER TABLE %s EXECUTE vacuum(retention => '%sms')".formatted(table, retention)).getMaterializedRows().stream()
                .filter(row -> row.getField(0).equals("oldest_retained_version"))
                .map(row -> (Long) row.getField(1))
                .collect(MoreCollectors.onlyElement());
        Instant cutoff = Instant.now().minusMillis(retention);
        assertThat(oldest).as("%s", statements).isLessThanOrEqualTo(times.keySet().stream().filter(other -> !times.get(other).isAfter(cutoff)).max(Long::compare).orElse(0L));
        retained.headMap(oldest).clear();
        assertRetainedVersionsRead();
    }

    /**
     * Nothing that is done to a clone may show in its source.
     */
    private void useClone(Random random, long version)
    {
        String clone = newName();
        run(random, "CALL system.clone_table('test', '%s', 'test', '%s', %s)".formatted(clone, table, version));
        assertThat(read(clone)).as("%s", statements).isEqualTo(new Content(retained.get(version)));
        run(random, "ALTER TABLE %s EXECUTE optimize(rewrite_all => true)".formatted(clone));
        run(random, "CALL system.vacuum('test', '%s', '0s')".formatted(clone));
        assertThat(read(clone)).as("%s", statements).isEqualTo(new Content(retained.get(version)));
        run(random, "DROP TABLE " + clone);
    }

    private void convertCopy(Random random, TableModel model)
            throws IOException
    {
        run(random, model.insert());
        retained.put(log(table).latestVersion(), model.copy());
        String copy = create("AS TABLE " + table);
        Path folder = Files.createDirectories(silt.warehouse().resolveSibling(newName()));
        for (ObjectNode add : lastCommit(copy, "add")) {
            Files.copy(folder(copy).resolve(add.get("path").asText()), folder.resolve(add.get("path").asText()));
        }
        String converted = newName();
        run(random, "CALL system.convert_table('test', '%s', 'file://%s')".formatted(converted, folder));
        assertThat(read(converted)).as("%s", statements).isEqualTo(new Content(model));
    }

    private MaterializedResult run(Random random, String statement)
    {
        statements.add(statement);
        String catalog = random.nextBoolean() ? "delta" : "rival";
        Session.SessionBuilder session = Session.builder(silt.runner().getDefaultSession()).setCatalog(catalog).setCatalogSessionProperty(catalog, "vacuum_min_retention", "0s");
        if (random.nextBoolean()) {
            // So that clustering makes several files
            session.setCatalogSessionProperty(catalog, "target_max_file_size", "2kB");
        }
        try {
            return execute(session.build(), statement);
        }
        catch (RuntimeException e) {
            throw new AssertionError("The last of these failed: " + statements, e);
        }
    }

    private void assertRetainedVersionsRead()
    {
        retained.forEach((version, model) -> assertThat(read(table + " FOR VERSION AS OF " + version)).as("version %s of %s", version, statements).isEqualTo(new Content(model)));
    }

    private Content read(String name)
    {
        MaterializedResult result = execute("SELECT * FROM %s ORDER BY k", name);
        return new Content(result.getColumnNames(), result.getMaterializedRows().stream().map(row -> row.getFields().toString()).toList());
    }
}
