package dev.silt.testing.catalog;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.silt.testing.Prerequisites;
import dev.silt.testing.S3Server;
import dev.silt.testing.Scratch;
import dev.silt.testing.benchmark.Peer;
import dev.silt.testing.server.Checkout;
import dev.silt.testing.server.Client;
import dev.silt.testing.server.Distribution;
import dev.silt.testing.server.Folders;
import dev.silt.testing.server.LocalServer;
import dev.silt.testing.server.PropertiesFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestInstance.Lifecycle;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

import static io.trino.testing.TestingNames.randomNameSuffix;
import static java.util.UUID.randomUUID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Silt's plugin zip and Trino's own Delta Lake connector, each in a real server, on catalog files that differ only in {@code connector.name}.
 */
@TestInstance(Lifecycle.PER_CLASS)
final class BuiltInConnectorIT
{
    private static final String ROWS =
            """
            SELECT * FROM (VALUES
                (1, true, TINYINT '1', BIGINT '1', REAL '1.5', 2.5e0, DECIMAL '12345678901234567890.12', 'é', X'00ff', DATE '2020-02-29',
                    TIMESTAMP '2020-01-01 01:02:03.456 UTC', ARRAY[1, NULL], MAP(ARRAY['k'], ARRAY[2]), CAST(ROW(3) AS row(f int)), 'a b'),
                (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL))
                t(id, flag, tiny, big, single, twice, money, text, bytes, day, instant, list, pairs, nested, part)
            """;

    private final List<AutoCloseable> started = new ArrayList<>();
    private Path folder;
    private Distribution old;
    private Client builtIn;
    private Client silt;

    @BeforeAll
    void start()
            throws Exception
    {
        if (!Boolean.getBoolean("silt.built-in")) {
            Prerequisites.skip("Trino 476", "it is a download of 820 MB, so they run only with ./silt test -Dsilt.built-in");
        }
        Checkout checkout = Checkout.current();
        folder = Folders.recreate(Scratch.root().resolve("built-in"));
        Map<String, Map<String, String>> catalogs = ImmutableMap.of(
                "file", ImmutableMap.of("hive.metastore", "file", "hive.metastore.catalog.dir", S3Server.newLocation()),
                "thrift", ImmutableMap.of("hive.metastore.uri", HiveServer.shared().uri(), "fs.native-local.enabled", "true", "local.location", "/"),
                "glue", with(GlueServer.shared().catalogProperties(), "hive.metastore.glue.default-warehouse-dir", S3Server.newLocation()),
                "locking", with(with(GlueServer.shared().catalogProperties(), "s3.exclusive-create", "false"), "delta.enable-non-concurrent-writes", "true"));

        old = Peer.install(Files.createDirectories(checkout.state("bench")));
        // Or it would refuse the entries of any other Trino version
        builtIn = start(old, folder.resolve("built-in"), "delta_lake",
                Maps.transformEntries(catalogs, (name, catalog) -> name.equals("file") ? with(catalog, "hive.metastore.version-compatibility", "UNSAFE_ASSUME_COMPATIBILITY") : catalog));

        Distribution current = checkout.distribution();
        Path both = Files.createDirectories(folder.resolve("both/plugin")).getParent();
        Files.createSymbolicLink(both.resolve("lib"), current.home().resolve("lib"));
        Files.createSymbolicLink(both.resolve("plugin/delta-lake"), old.home().resolve("plugin/delta-lake"));
        silt = start(new Distribution(current.version(), both, current.pluginZips()), folder.resolve("silt"), "silt", catalogs);
    }

    @AfterAll
    void stop()
            throws Exception
    {
        for (AutoCloseable part : started.reversed()) {
            part.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"file", "thrift", "glue"})
    void eachOpensTheOthersTablesViewsAndStatistics(String catalog)
            throws SQLException
    {
        for (Client maker : ImmutableList.of(builtIn, silt)) {
            Client reader = maker == silt ? builtIn : silt;
            String schema = catalog + ".s_" + randomNameSuffix();
            maker.execute("CREATE SCHEMA " + schema);
            maker.execute("CREATE TABLE %s.t COMMENT 'about' WITH (partitioned_by = ARRAY['part']) AS %s".formatted(schema, ROWS));
            maker.execute("CREATE TABLE %s.n AS SELECT x %% 7 seven FROM UNNEST(sequence(1, 100)) t(x)".formatted(schema));
            maker.execute("CREATE VIEW %1$s.v COMMENT 'seen' AS SELECT id, instant FROM %1$s.t".formatted(schema));

            assertSameRows(reader, "TABLE %s.t".formatted(schema), ROWS);
            assertThat(reader.execute("SELECT id FROM %s.t WHERE instant = TIMESTAMP '2020-01-01 01:02:03.456 UTC' AND part = 'a b'".formatted(schema)).onlyValue()).isEqualTo("1");
            assertSameRows(reader, "TABLE %s.v".formatted(schema), "VALUES (1, TIMESTAMP '2020-01-01 01:02:03.456 UTC'), (2, NULL)");
            assertThat(reader.execute("SHOW CREATE TABLE %s.t".formatted(schema)).onlyValue()).contains("COMMENT 'about'", "partitioned_by = ARRAY['part']");
            assertThat(reader.execute("SHOW CREATE VIEW %s.v".formatted(schema)).onlyValue()).contains("COMMENT 'seen'");
            assertThat(reader.execute("SHOW STATS FOR %s.n".formatted(schema)).rows().getFirst().get(2)).as("distinct values").isEqualTo("7.0");

            reader.execute("DROP SCHEMA %s CASCADE".formatted(schema));
            assertThat(maker.execute("SHOW SCHEMAS FROM " + catalog).rows()).doesNotContain(ImmutableList.of(schema.substring(catalog.length() + 1)));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"change_data_feed_enabled = true", "deletion_vectors_enabled = true", "column_mapping_mode = 'name'", "column_mapping_mode = 'id'"})
    void theyTakeTurnsOnOneTable(String property)
            throws SQLException
    {
        String table = newTable("file", "(id int, n int, p varchar) WITH (partitioned_by = ARRAY['p'], checkpoint_interval = 2, %s)".formatted(property));
        int turn = 0;
        for (Client writer : ImmutableList.of(builtIn, silt, builtIn, silt)) {
            writer.execute("INSERT INTO %1$s VALUES (%2$s, 0, 'kept'), (%2$s + 100, 0, 'kept')".formatted(table, turn++));
            writer.execute("DELETE FROM %s WHERE id >= 100".formatted(table));
            writer.execute("UPDATE %s SET n = n + 1".formatted(table));
        }
        silt.execute("ALTER TABLE %s EXECUTE optimize".formatted(table));
        for (Client reader : ImmutableList.of(builtIn, silt)) {
            assertSameRows(reader, "SELECT id, n FROM " + table, "VALUES (0, 4), (1, 3), (2, 2), (3, 1)");
        }
    }

    @Test
    void theyHeedEachOthersLockFiles()
            throws Exception
    {
        String table = newTable("locking", "(x int) WITH (location = 's3://%s/%s')".formatted(S3Server.CARELESS_BUCKET, randomUUID()));
        List<Future<String>> inserts;
        try (ExecutorService threads = Executors.newFixedThreadPool(2)) {
            inserts = threads.invokeAll(IntStream.range(0, 12).<Callable<String>>mapToObj(x -> () -> {
                (x % 2 == 0 ? silt : builtIn).execute("INSERT INTO %s VALUES %s".formatted(table, x));
                return String.valueOf(x);
            }).toList());
        }
        // The built-in connector gives up on some races
        List<String> landed = inserts.stream().filter(insert -> insert.state() == Future.State.SUCCESS).map(Future::resultNow).toList();
        assertThat(landed).hasSizeGreaterThan(6);
        assertSameRows(silt, "TABLE " + table, "VALUES " + String.join(", ", landed));
    }

    @Test
    void bothPluginsLoadInOneServer()
            throws SQLException
    {
        assertThat(silt.execute("SELECT connector_name FROM system.metadata.catalogs WHERE catalog_name = 'file'").onlyValue()).isEqualTo("silt");
        // No build of that plugin for this server's version is published, so the most that it can do here is to answer for its name
        assertThatThrownBy(() -> silt.execute("CREATE CATALOG other USING delta_lake")).hasStackTraceContaining("io.trino.plugin.deltalake.DeltaLakeConnectorFactory.create");
    }

    @Test
    void theOlderServerStopsOnSiltsZipAndSaysWhy()
    {
        Path server = folder.resolve("mismatched");
        assertThatThrownBy(() -> start(new Distribution(old.version(), old.home(), Checkout.current().distribution().pluginZips()), server, "silt", ImmutableMap.of()))
                .hasMessageContaining("server stopped");
        assertThat(server.resolve("server.log")).content().contains("This build of Silt is for Trino 483, but the server is Trino 476");
    }

    private String newTable(String catalog, String definition)
            throws SQLException
    {
        String schema = catalog + ".s_" + randomNameSuffix();
        builtIn.execute("CREATE SCHEMA " + schema);
        builtIn.execute("CREATE TABLE %s.t %s".formatted(schema, definition));
        return schema + ".t";
    }

    private static void assertSameRows(Client client, String actual, String expected)
            throws SQLException
    {
        // Not EXCEPT ALL, which cannot take a map
        assertThat(client.execute("(%s) EXCEPT (%s)".formatted(expected, actual)).rows()).as(actual).isEmpty();
        assertThat(client.execute("SELECT (SELECT count(*) FROM (%s)) - (SELECT count(*) FROM (%s))".formatted(expected, actual)).onlyValue()).as(actual).isEqualTo("0");
    }

    private Client start(Distribution distribution, Path folder, String connector, Map<String, Map<String, String>> catalogs)
            throws IOException, InterruptedException, SQLException
    {
        Path etc = Files.createDirectories(folder.resolve("configuration/catalog")).getParent();
        Files.copy(Checkout.current().etc().resolve("node.properties"), etc.resolve("node.properties"));
        Files.write(etc.resolve("jvm.config"), Files.readAllLines(Checkout.current().etc().resolve("jvm.config")).stream().filter(line -> !line.contains("http-client")).toList());
        PropertiesFile.write(etc.resolve("config.properties"), ImmutableMap.of("http-server.log.enabled", "false", "catalog.management", "dynamic"));
        Map<String, String> store = new HashMap<>(S3Server.shared().catalogProperties());
        store.put("fs.native-s3.enabled", store.remove("fs.s3.enabled"));
        store.put("connector.name", connector);
        for (Map.Entry<String, Map<String, String>> catalog : catalogs.entrySet()) {
            PropertiesFile.write(etc.resolve("catalog/" + catalog.getKey() + ".properties"), ImmutableMap.<String, String>builder().putAll(store).putAll(catalog.getValue()).buildOrThrow());
        }
        LocalServer server = LocalServer.builder(distribution, etc, folder).jvmOptions(ImmutableList.of("-Xmx1g", "-XX:TieredStopAtLevel=1")).start();
        started.add(server);
        Client client = server.connect("system", "runtime");
        started.add(client);
        return client;
    }

    private static Map<String, String> with(Map<String, String> properties, String name, String value)
    {
        return ImmutableMap.<String, String>builder().putAll(properties).put(name, value).buildOrThrow();
    }
}
