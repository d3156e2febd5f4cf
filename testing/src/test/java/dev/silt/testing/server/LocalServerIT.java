package dev.silt.testing.server;

import com.google.common.collect.ImmutableList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** Starts real servers on the plugin zip and the shipped configuration. */
final class LocalServerIT
{
    private final Checkout checkout = Checkout.current();

    @TempDir
    Path folder;

    @Test
    void testWorkerWritesTableThatOutlastsTheServer()
            throws Exception
    {
        List<ProcessHandle> others = ProcessHandle.current().children().toList();
        Path warehouse = folder.resolve("größe und weite");
        try (LocalServer server = server(checkout.etc()).warehouse(warehouse).workers(1).start(); Client client = server.connect("delta", "kept")) {
            assertThat(client.execute("SELECT node_id FROM system.runtime.nodes WHERE NOT coordinator").onlyValue()).isEqualTo("worker-1");
            client.execute("CREATE SCHEMA kept");
            client.execute("CREATE TABLE nation AS SELECT * FROM tpch.tiny.nation");
            client.execute("DELETE FROM nation WHERE regionkey = 1");
        }
        assertThat(ProcessHandle.current().children()).isSubsetOf(others);
        assertThat(warehouse.resolve("kept/nation/_delta_log")).isDirectory();

        try (LocalServer server = server(checkout.etc()).warehouse(warehouse).start(); Client client = server.connect("delta", "kept")) {
            assertThat(client.execute("SELECT count(name) FROM nation").onlyValue()).isEqualTo("20");
        }
    }

    @Test
    void testLargeMergeSourcesStillPruneTheTarget()
            throws Exception
    {
        String keys = "(SELECT %s + a * 1000 + b id FROM UNNEST(sequence(0, %s)) t(a), UNNEST(sequence(0, 999)) u(b))";
        String merge = "MERGE INTO target t USING %s s ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = n + 1";
        try (LocalServer server = server(checkout.etc()).warehouse(folder.resolve("tables")).start(); Client client = server.connect("delta", "s")) {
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

    @Test
    void testDemo()
    {
        assertThat(new CommandLine(new DemoCommand()).execute()).isZero();
        assertThat(checkout.state("demo/warehouse/demo/orders/_delta_log/00000000000000000002.json")).content().contains("deletionVector");
    }

    @Test
    void testEngineClassPathHoldsOnlyTrino()
            throws IOException
    {
        assertThat(checkout.distribution().home().resolve("lib"))
                .isDirectoryContaining("glob:**trino-main*")
                .isDirectoryNotContaining("regex:.*/[^/]*(silt|hadoop|delta|parquet|spark)[^/]*");
    }

    @Test
    void testBusyPort()
            throws IOException
    {
        try (ServerSocket other = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(server(checkout.etc()).port(other.getLocalPort())::start)
                    .isInstanceOf(CommandException.class)
                    .hasMessageStartingWith("cannot listen on port " + other.getLocalPort());
        }
    }

    @Test
    void testMissingConfiguration()
    {
        assertThatThrownBy(() -> server(folder).start()).isInstanceOf(CommandException.class).hasMessageContaining("config.properties is missing");
    }

    @Test
    void testFailedStartNamesTheLog()
    {
        Path log = folder.resolve("server/server.log");
        assertThatThrownBy(() -> server(checkout.etc()).jvmOptions(ImmutableList.of("-XX:+NoSuchOption")).start()).hasMessage("server stopped with status 1: see " + log);
        assertThat(log).content().contains("NoSuchOption");
    }

    private LocalServer.Builder server(Path etc)
            throws IOException
    {
        return LocalServer.builder(checkout.distribution(), etc, folder.resolve("server")).jvmOptions(ImmutableList.of("-XX:TieredStopAtLevel=1"));
    }
}
