package dev.silt.testing.server;

import com.google.common.collect.ImmutableList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** Starts real servers on the plugin zip and the shipped configuration. */
final class LocalServerIT
{
    private final Checkout checkout = Checkout.current();

    @TempDir
    Path folder;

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
        return LocalServer.builder(checkout.distribution(), etc, folder.resolve("server"));
    }
}
