package dev.silt.testing.ddl;

import dev.silt.metadata.snapshot.SnapshotCache;
import io.trino.Session;
import io.trino.testing.MaterializedResult;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

/**
 * Runs random DML and DDL on two servers, and compares every version with a model, both when it is new and afterwards.
 */
final class TestRandomHistories
        extends DdlTest
{
    private static final int STATEMENTS = 40;

    private record Expected(List<String> columns, List<String> rows) {}

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void everyVersionMatchesTheModel(long seed)
    {
        String table = newName();
        Random random = new Random(seed);
        TableModel model = new TableModel(table, random);
        Map<Long, Expected> versions = new TreeMap<>();
        List<String> statements = new ArrayList<>();
        for (int step = 0; step < STATEMENTS; step++) {
            statements.add(step == 0 ? model.replace() : model.next());
            Session session = Session.builder(silt.runner().getDefaultSession()).setCatalog(random.nextBoolean() ? "delta" : "rival").build();
            assertThatCode(() -> execute(session, statements.getLast())).as("%s", statements).doesNotThrowAnyException();
            Expected expected = new Expected(model.columnNames(), model.rows());
            versions.put(log(table).latestVersion(), expected);
            assertThat(read(table)).as("%s", statements).isEqualTo(expected);
        }
        assertThat(versions).hasSize((int) log(table).latestVersion() + 1);

        silt.awaitCheckpoints();
        silt.instance("delta", SnapshotCache.class).invalidateAll();
        versions.forEach((version, expected) -> assertThat(read(table + " FOR VERSION AS OF " + version)).as("version %s of %s", version, statements).isEqualTo(expected));
    }

    private Expected read(String table)
    {
        MaterializedResult result = execute("SELECT * FROM %s ORDER BY k", table);
        return new Expected(result.getColumnNames(), result.getMaterializedRows().stream().map(row -> row.getFields().toString()).toList());
    }
}
