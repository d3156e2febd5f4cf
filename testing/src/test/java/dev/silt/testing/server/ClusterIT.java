package dev.silt.testing.server;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Futures;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.testing.KernelReader;
import dev.silt.testing.S3Server;
import dev.silt.testing.Scratch;
import io.airlift.concurrent.MoreFutures;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.trino.testing.assertions.Assert.assertEventually;
import static java.util.Locale.ENGLISH;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

/** A coordinator with two workers and a second server, each a process, on one S3 bucket and one disk. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class ClusterIT
{
    private static final int KILLS = System.getProperty("silt.long") == null ? 1 : 10;
    private static final int ROWS = 40_000;
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    // Trino waits a minute before it gives up a node
    private static final List<String> JVM_OPTIONS = ImmutableList.of("-Xmx1G", "-XX:TieredStopAtLevel=1", "-Dquery.remote-task.max-error-duration=5s");

    private final S3Server s3 = S3Server.shared();
    private final String warehouse = S3Server.newLocation();
    private final Checkout checkout = Checkout.current();

    private Path folder;
    private LocalServer cluster;

    @BeforeAll
    void startCluster()
            throws Exception
    {
        folder = Folders.recreate(Scratch.root().resolve("cluster"));
        Path etc = Files.createDirectories(folder.resolve("etc/catalog")).getParent();
        for (String file : ImmutableList.of("config.properties", "jvm.config", "node.properties", "catalog/delta.properties")) {
            Files.copy(checkout.etc().resolve(file), etc.resolve(file));
        }
        Files.write(etc.resolve("catalog/delta.properties"), s3.catalogProperties().entrySet().stream().map(Object::toString).toList(), StandardOpenOption.APPEND);
        cluster = server("cluster").workers(2).start();
        execute(cluster, "CREATE SCHEMA s");
    }

    @AfterAll
    void stopCluster()
    {
        Optional.ofNullable(cluster).ifPresent(LocalServer::close);
    }

    @Test
    void aMergeOutlivesAWorkerUnderTaskRetry()
            throws Exception
    {
        mergeWhileAWorkerIsKilled("TASK");
    }

    @Test
    void aMergeOutlivesAWorkerUnderQueryRetry()
            throws Exception
    {
        mergeWhileAWorkerIsKilled("QUERY");
    }

    private void mergeWhileAWorkerIsKilled(String policy)
            throws Exception
    {
        String table = "merged_" + policy.toLowerCase(ENGLISH);
        String location = warehouse + "/s/" + table;
        try (Client client = cluster.connect("delta", "s")) {
            client.execute("SET SESSION retry_policy = '%s'".formatted(policy));
            client.execute("""
                    CREATE TABLE %s WITH (partitioned_by = ARRAY['part'], change_data_feed_enabled = true)
                    AS SELECT id, id %% 8 part, 0 n FROM TABLE(sequence(1, %s)) t(id)""".formatted(table, ROWS));
            List<String> before = s3.list(location);

            // The store keeps the sinks waiting for their replies, so the statement cannot end before the worker does
            CompletableFuture<String> merge;
            String victim;
            try (Closeable _ = s3.holdDataFiles()) {
                merge = inBackground(() -> client.execute("""
                        MERGE INTO %s t USING TABLE(sequence(%s, %s)) s(id) ON t.id = s.id
                        WHEN MATCHED AND t.id %% 5 = 0 THEN DELETE
                        WHEN MATCHED THEN UPDATE SET n = n + 1
                        WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.id %% 8, 1)""".formatted(table, ROWS / 2 + 1, ROWS * 3 / 2)).onlyValue());
                await(() -> merge.isDone() || s3.list(location).stream().anyMatch(file -> !before.contains(file) && !file.startsWith("_delta_log")));
                assertThat(merge).isNotDone();
                victim = execute(cluster, "SELECT min(t.node_id) " + tasksOfMerge(table) + " AND t.state = 'RUNNING' AND t.node_id LIKE 'worker%'").onlyValue();
                cluster.node(victim).kill();
            }
            assertThat(merge.get(PATIENCE.toSeconds(), SECONDS)).isEqualTo(Integer.toString(ROWS));
            cluster.restart(victim);
            assertThat(execute(cluster, "SELECT bool_or(t.task_id NOT LIKE '%.0') " + tasksOfMerge(table)).onlyValue()).as("a task ran again").isEqualTo("true");

            String expected = "SELECT id, id %% 8, if(id > %1$s, 1, 0) FROM TABLE(sequence(1, %3$s)) t(id) WHERE id <= %1$s OR id > %2$s OR id %% 5 <> 0".formatted(ROWS / 2, ROWS, ROWS * 3 / 2);
            assertThat(client.execute("(TABLE %1$s EXCEPT ALL %2$s) UNION ALL (%2$s EXCEPT ALL TABLE %1$s) LIMIT 10".formatted(table, expected)).rows()).isEmpty();
            assertThat(client.execute("SELECT _change_type || ' ' || format('%%s in %%s', count(*), max(_commit_version)) FROM TABLE(system.table_changes('s', '%s', 0)) GROUP BY _change_type"
                    .formatted(table)).rows().stream().map(List::getFirst))
                    .containsExactlyInAnyOrder("delete 4000 in 1", "insert 20000 in 1", "update_preimage 16000 in 1", "update_postimage 16000 in 1");
        }
    }

    private static String tasksOfMerge(String table)
    {
        return "FROM system.runtime.tasks t JOIN system.runtime.queries q ON t.query_id = q.query_id WHERE q.query LIKE 'MERGE INTO " + table + "%'";
    }

    @Test
    void twoServersShareTablesAndOneIsKilled()
            throws Exception
    {
        execute(cluster, "CREATE TABLE on_s3 (writer integer, step integer, half integer) WITH (partitioned_by = ARRAY['writer'], checkpoint_interval = 4)");
        execute(cluster, "CREATE TABLE on_disk (LIKE on_s3) WITH (partitioned_by = ARRAY['writer'], checkpoint_interval = 4, location = 'file://%s/on_disk')".formatted(folder));
        for (int round = 0; round < KILLS; round++) {
            List<Writer> survivors = new ArrayList<>();
            List<Writer> victims = new ArrayList<>();
            try (LocalServer other = server("other").start()) {
                for (String table : ImmutableList.of("on_s3", "on_disk")) {
                    survivors.add(new Writer(cluster, table, 3 * round));
                    victims.add(new Writer(other, table, 3 * round + 1));
                    victims.add(new Writer(other, table, 3 * round + 2));
                }
                await(() -> Stream.concat(survivors.stream(), victims.stream()).allMatch(writer -> writer.acknowledged.get() >= 2 || writer.running.isDone()));
                assertThat(victims).allSatisfy(writer -> assertThat(writer.running).isNotDone());
                other.coordinator().kill();
            }
            finally {
                survivors.forEach(writer -> writer.stopping.set(true));
            }
            for (Writer writer : survivors) {
                writer.running.get(PATIENCE.toSeconds(), SECONDS);
                assertThat(writer.stepsInTable()).isEqualTo(writer.acknowledged.get());
            }
            for (Writer writer : victims) {
                // Its last statement may have committed with no word of it
                int steps = writer.stepsInTable();
                assertThat(steps - writer.acknowledged.get()).isBetween(0, 1);
                execute(cluster, writer.statement(steps + 1));
                assertThat(writer.stepsInTable()).isEqualTo(steps + 1);
            }
        }
        assertThat(KernelReader.rows(folder.resolve("on_disk"))).hasSize(Integer.parseInt(execute(cluster, "SELECT count(half) FROM on_disk").onlyValue()));
    }

    /** Each step adds two rows and deletes one of the step before, so a step that is lost, repeated or half made shows. */
    private final class Writer
    {
        private final String table;
        private final int id;
        private final AtomicInteger acknowledged = new AtomicInteger();
        private final AtomicBoolean stopping = new AtomicBoolean();
        private final CompletableFuture<?> running;

        Writer(LocalServer server, String table, int id)
        {
            this.table = table;
            this.id = id;
            running = inBackground(() -> {
                while (!stopping.get()) {
                    execute(server, statement(acknowledged.get() + 1));
                    acknowledged.incrementAndGet();
                }
                return null;
            });
        }

        String statement(int step)
        {
            return """
                    MERGE INTO %1$s t USING (VALUES (%3$s - 1, 1), (%3$s, 0), (%3$s, 1)) s(step, half) ON t.writer = %2$s AND t.step = s.step AND t.half = s.half AND s.step < %3$s
                    WHEN MATCHED THEN DELETE
                    WHEN NOT MATCHED AND s.step = %3$s THEN INSERT VALUES (%2$s, s.step, s.half)""".formatted(table, id, step);
        }

        int stepsInTable()
                throws SQLException
        {
            List<String> rows = Lists.transform(execute(cluster, "SELECT step, half FROM %s WHERE writer = %s ORDER BY 1, 2".formatted(table, id)).rows(), Object::toString);
            int steps = rows.size() - 1;
            assertThat(rows).isEqualTo(IntStream.rangeClosed(1, steps + 1).mapToObj(step -> step > steps ? "[" + steps + ", 1]" : "[" + step + ", 0]").toList());
            return steps;
        }
    }

    private LocalServer.Builder server(String name)
            throws IOException
    {
        return LocalServer.builder(checkout.distribution(), folder.resolve("etc"), folder.resolve(name)).warehouse(warehouse).jvmOptions(JVM_OPTIONS);
    }

    private static Client.Result execute(LocalServer server, String sql)
            throws SQLException
    {
        try (Client client = server.connect("delta", "s")) {
            return client.execute(sql);
        }
    }

    private static <T> CompletableFuture<T> inBackground(Callable<T> work)
    {
        return MoreFutures.toCompletableFuture(Futures.submit(work, ReadAhead.executor()));
    }

    private static void await(BooleanSupplier condition)
    {
        assertEventually(io.airlift.units.Duration.succinctNanos(PATIENCE.toNanos()), () -> assertThat(condition.getAsBoolean()).isTrue());
    }
}
