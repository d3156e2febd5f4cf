package dev.silt.testing.write;

import dev.silt.testing.FaultInjector;
import dev.silt.testing.KernelReader;
import dev.silt.testing.LogFixture;
import dev.silt.testing.ObservedFileSystem;
import dev.silt.testing.TestingSilt;
import io.trino.Session;
import io.trino.execution.TaskInfo;
import io.trino.testing.MaterializedResult;
import io.trino.testing.QueryRunner;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_COMMIT_STATE_UNKNOWN;
import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_FILESYSTEM_ERROR;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Writes on two workers, with storage that fails so that the engine runs tasks or the whole query again.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class TestRetries
{
    private TestingSilt silt;

    @BeforeAll
    void start()
    {
        silt = new TestingSilt(builder -> builder.setWorkerCount(2).addCoordinatorProperty("node-scheduler.include-coordinator", "false").withExchange("filesystem"));
    }

    @AfterAll
    void stop()
    {
        silt.runner().close();
    }

    @Test
    void testClusteringIsGlobalAcrossWorkers()
    {
        String table = create("");
        QueryRunner.MaterializedResultWithPlan result = silt.runner().executeWithPlan(session("NONE"), "ALTER TABLE %s EXECUTE optimize(zorder_by => ARRAY['x'])".formatted(table));

        List<TaskInfo> tasks = silt.runner().getCoordinator().getQueryManager().getFullQueryInfo(result.queryId()).getStages().orElseThrow().getStages().stream()
                .flatMap(stage -> stage.tasks().stream())
                .toList();
        assertThat(tasks).filteredOn(task -> task.stats().physicalWrittenDataSize().toBytes() > 0).map(task -> task.taskStatus().nodeId()).doesNotHaveDuplicates().hasSize(2);
        List<Long> bounds = silt.runner().execute("SELECT min(x), max(x) FROM %s GROUP BY \"$path\" ORDER BY 1".formatted(table)).getMaterializedRows().stream()
                .flatMap(row -> row.getFields().stream().map(Long.class::cast))
                .toList();
        assertThat(bounds).hasSizeGreaterThan(20).isSorted();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            TASK  | (deleted_fraction => 0)
            TASK  | (zorder_by => ARRAY['x', 'id'])
            QUERY | (deleted_fraction => 0)
            QUERY | (zorder_by => ARRAY['x', 'id'])
            """)
    void testRetriesNeitherLoseNorRepeatRows(String policy, String form)
    {
        String table = create("partitioned_by = ARRAY['p'], ");
        String query = "SELECT count(*), to_hex(checksum((id, x, p, \"$row_id\", \"$row_commit_version\"))) FROM " + table;
        MaterializedResult before = silt.runner().execute(query);
        AtomicInteger writes = new AtomicInteger();

        // The second file is written, but its writer is told that it was not
        silt.observing(new ObservedFileSystem.Listener()
        {
            @Override
            public void before(ObservedFileSystem.Request request) {}

            @Override
            public void after(ObservedFileSystem.Request request)
                    throws IOException
            {
                if (request.kind() == ObservedFileSystem.Kind.WRITE && request.path().endsWith(".silt.parquet") && writes.incrementAndGet() == 2) {
                    throw new IOException("Connection reset");
                }
            }
        }, () -> silt.runner().execute(session(policy), "ALTER TABLE %s EXECUTE optimize%s".formatted(table, form)));

        LogFixture log = new LogFixture(silt.warehouse().resolve(TestingSilt.SCHEMA).resolve(table));
        assertThat(log.latestVersion()).isEqualTo(3);
        assertThat(log.actions(3, "add")).hasSizeBetween(3, writes.get() - 1);
        assertThat(silt.runner().execute(query).getMaterializedRows()).isEqualTo(before.getMaterializedRows());
        assertThat(KernelReader.rows(log.table())).isEqualTo(KernelReader.rows(silt.runner().execute("TABLE " + table)));
    }

    @ParameterizedTest
    @ValueSource(strings = {
            "INSERT INTO %s VALUES (3, 0)",
            "UPDATE %s SET n = 1 WHERE id = 1",
            "ALTER TABLE %s EXECUTE optimize",
            "CREATE OR REPLACE TABLE %s (id, n) AS VALUES (3, 0)",
    })
    void testACommitThatFailsIsNotRunAgain(String statement)
    {
        for (boolean lands : List.of(false, true)) {
            String table = "t_" + randomNameSuffix();
            silt.runner().execute("CREATE TABLE %s (id, n) AS VALUES (1, 0), (2, 0)".formatted(table));
            silt.runner().execute("INSERT INTO %s VALUES (5, 0)".formatted(table));
            Predicate<ObservedFileSystem.Request> scope = request -> request.path().endsWith("/%s/_delta_log/%020d.json".formatted(table, 2));
            silt.observing(FaultInjector.at(scope, 0, lands ? FaultInjector.Fault.OUTAGE : FaultInjector.Fault.REFUSED),
                    () -> assertTrinoExceptionThrownBy(() -> silt.runner().execute(session("TASK"), statement.formatted(table)))
                            .hasErrorCode(lands ? DELTA_LAKE_COMMIT_STATE_UNKNOWN : DELTA_LAKE_FILESYSTEM_ERROR));

            LogFixture log = new LogFixture(silt.warehouse().resolve(TestingSilt.SCHEMA).resolve(table));
            assertThat(log.latestVersion()).isEqualTo(lands ? 2 : 1);
            assertThat(KernelReader.rows(log.table())).isEqualTo(KernelReader.rows(silt.runner().execute("TABLE " + table)));
        }
    }

    private String create(String properties)
    {
        String table = "t_" + randomNameSuffix();
        String rows = "SELECT id, id * 7919 %% 4001 x, id %% 3 p FROM UNNEST(sequence(%s, %s)) t(id)";
        silt.runner().execute("CREATE TABLE %s WITH (%s%s) AS %s".formatted(table, properties, WriteTest.properties("delta.enableRowTracking=true"), rows.formatted(1, 2000)));
        silt.runner().execute("INSERT INTO %s %s".formatted(table, rows.formatted(2001, 4000)));
        silt.runner().execute("DELETE FROM %s WHERE id %% 10 = 0".formatted(table));
        return table;
    }

    private Session session(String policy)
    {
        return Session.builder(silt.runner().getDefaultSession())
                .setSystemProperty("retry_policy", policy)
                .setSystemProperty("retry_initial_delay", "10ms")
                .setCatalogSessionProperty("delta", "target_max_file_size", "1kB")
                .setCatalogSessionProperty("delta", "max_split_size", "2kB")
                .build();
    }
}
