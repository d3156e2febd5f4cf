package dev.silt.testing.server;

import com.google.common.collect.ImmutableList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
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
        Path log = folder.resolve("a server/server.log");
        assertThatThrownBy(() -> server(checkout.etc()).jvmOptions(ImmutableList.of("-XX:+NoSuchOption")).start()).hasMessage("server stopped with status 1: see " + log);
        assertThat(log).content().contains("NoSuchOption");
    }

    private LocalServer.Builder server(Path etc)
            throws IOException
    {
        return LocalServer.builder(checkout.distribution(), etc, folder.resolve("a server")).jvmOptions(ImmutableList.of("-XX:TieredStopAtLevel=1"));
    }
}
