package dev.silt.testing.server;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.io.MoreFiles;
import io.trino.spi.Plugin;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** The plugin zip as an operator installs it: in a Trino that shares no file with the checkout, with one catalog file. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class PluginZipIT
{
    private final Checkout checkout = Checkout.current();

    private Path folder;
    private LocalServer server;

    @BeforeAll
    void install(@TempDir Path temporary)
            throws Exception
    {
        folder = temporary.toRealPath();
        Distribution built = checkout.distribution();
        Path home = Files.createDirectories(folder.resolve("trino/plugin")).getParent();
        Path lib = Files.createDirectory(home.resolve("lib"));
        for (Path jar : MoreFiles.listFiles(built.home().resolve("lib"))) {
            Files.copy(jar, lib.resolve(jar.getFileName()));
        }
        Path etc = Files.createDirectories(home.resolve("etc/catalog")).getParent();
        for (String file : ImmutableList.of("config.properties", "jvm.config", "node.properties", "catalog/delta.properties")) {
            Files.copy(checkout.etc().resolve(file), etc.resolve(file));
        }
        server = LocalServer.builder(new Distribution(built.version(), home, built.pluginZips()), etc, folder.resolve("server"))
                .jvmOptions(ImmutableList.of("-XX:TieredStopAtLevel=1", "-Dcatalog.management=dynamic"))
                .start();
    }

    @AfterAll
    void stop()
    {
        Optional.ofNullable(server).ifPresent(LocalServer::close);
    }

    @Test
    void nothingLeadsBackToTheCheckout()
            throws IOException
    {
        try (Stream<Path> files = Files.walk(folder)) {
            assertThat(files.filter(Files::isSymbolicLink)).allSatisfy(link -> assertThat(link).startsWith(folder));
        }
        assertThat(ProcessHandle.of(server.coordinator().pid()).orElseThrow().info().arguments().orElseThrow()).isNotEmpty().noneMatch(argument -> argument.contains(checkout.root() + "/"));
    }

    @Test
    void largeMergeSourcesStillPruneTheTarget()
            throws Exception
    {
        String keys = "(SELECT %s + a * 1000 + b id FROM UNNEST(sequence(0, %s)) t(a), UNNEST(sequence(0, 999)) u(b))";
        String merge = "MERGE INTO target t USING %s s ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = n + 1";
        try (Client client = server.connect("delta", "s")) {
            client.execute("CREATE SCHEMA s");
            client.execute("CREATE TABLE target (id bigint, n bigint)");
            for (int file = 0; file < 4; file++) {
                client.execute("INSERT INTO target SELECT %s + b, 0 FROM UNNEST(sequence(0, 999)) u(b)".formatted(file * 2_000_000));
            }
            // A statement that opened this file would fail
            Files.delete(Path.of(URI.create(client.execute("SELECT \"$path\" FROM target WHERE id = 4000000").onlyValue())));

            // 400,000 keys on both sides of it skip it by their exact values, and a million by their range
            client.execute(merge.formatted("(" + keys.formatted(0, 199) + " UNION ALL " + keys.formatted(6_000_000, 199) + ")"));
            client.execute(merge.formatted(keys.formatted(1_500_000, 999)));
            assertThat(client.execute("SELECT sum(n) FROM target WHERE id NOT BETWEEN 3000000 AND 5000000").onlyValue()).isEqualTo("3000");
        }
    }

    // The other tests have jars on their class path that the zip leaves out
    @Test
    void theOptionalPartsHaveTheirJars()
            throws Exception
    {
        Path cache = Files.createDirectory(folder.resolve("cache"));
        try (Client client = server.connect("parts", "s")) {
            client.execute("""
                    CREATE CATALOG parts USING silt WITH (
                        "hive.metastore" = 'file', "hive.metastore.catalog.dir" = 'file:///metastore',
                        "fs.local.enabled" = 'true', "local.location" = '%s',
                        "fs.cache.enabled" = 'true', "fs.cache.directories" = '%s', "fs.cache.max-sizes" = '100MB',
                        "fs.azure.enabled" = 'true', "azure.auth-type" = 'ACCESS_KEY', "azure.access-key" = 'bm9uZQ==', "azure.endpoint" = 'localhost',
                        "fs.gcs.enabled" = 'true', "gcs.auth-type" = 'ACCESS_TOKEN', "gcs.endpoint" = 'http://127.0.0.1:1')""".formatted(folder, cache));
            client.execute("CREATE SCHEMA s");
            client.execute("CREATE TABLE t (x integer)");
            for (String codec : ImmutableList.of("SNAPPY", "ZSTD", "GZIP")) {
                client.execute("SET SESSION parts.compression_codec = '%s'".formatted(codec));
                client.execute("INSERT INTO t VALUES 1, 2");
            }
            client.execute("CREATE VIEW v AS SELECT sum(x) total FROM t");
            assertThat(client.execute("TABLE v").onlyValue()).isEqualTo("9");
        }
        assertThat(cache).isDirectoryRecursivelyContaining(Files::isRegularFile);
    }

    // BuiltInConnectorIT does this in the whole server, which is a large download
    @Test
    void anotherTrinoIsRefusedByName()
            throws Exception
    {
        List<URL> jars = Lists.newArrayList(checkout.root().resolve("testing/target/trino-spi-476.jar").toUri().toURL());
        for (Path jar : MoreFiles.listFiles(Iterables.getOnlyElement(MoreFiles.listFiles(folder.resolve("server/plugin"))))) {
            jars.add(jar.toUri().toURL());
        }
        try (URLClassLoader loader = new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Class<?> spi = loader.loadClass(Plugin.class.getName());
            Object plugin = Iterables.getOnlyElement(ServiceLoader.load(spi, loader));
            assertThatThrownBy(() -> spi.getMethod("getConnectorFactories").invoke(plugin))
                    .hasRootCauseMessage("This build of Silt is for Trino 483, but the server is Trino 476: run it on Trino 483, or remove it from the plugin folder");
        }
    }
}
