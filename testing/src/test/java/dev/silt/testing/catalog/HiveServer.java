package dev.silt.testing.catalog;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import dev.silt.testing.Scratch;
import dev.silt.testing.ServerClassPath;
import dev.silt.testing.server.ChildProcess;
import dev.silt.testing.server.Ports;
import io.trino.hive.thrift.metastore.ThriftHiveMetastore;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import static com.google.common.base.Preconditions.checkState;

/**
 * Apache Hive's standalone metastore, in a JVM of its own that ends with this one.
 */
public final class HiveServer
{
    private static HiveServer shared;

    private final int port = Ports.free();

    private HiveServer()
            throws IOException, InterruptedException
    {
        // The server's archive, then Hadoop's jars
        List<String> artifacts = Splitter.on(File.pathSeparator).splitToList(ServerClassPath.resolve("metastore"));
        Path folder = Scratch.newFolder("metastore");
        Process tar = new ProcessBuilder("tar", "-xzf", artifacts.getFirst(), "--strip-components=1").directory(folder.toFile()).start();
        checkState(tar.waitFor() == 0, "Cannot unpack %s", artifacts.getFirst());
        ChildProcess process = ChildProcess.start(
                "metastore",
                folder,
                ImmutableList.of(ChildProcess.javaTool("java"), "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
                        Path.of("metastore/MetastoreMain.java").toAbsolutePath().toString(),
                        String.valueOf(port),
                        "file://" + Files.createTempDirectory(folder, "warehouse"),
                        "scripts/metastore/upgrade/derby/hive-schema-4.0.0.derby.sql"),
                ImmutableMap.of("CLASSPATH", String.join(File.pathSeparator, Iterables.concat(ImmutableList.of("lib/*"), Iterables.skip(artifacts, 1)))));
        // Its port is open long before it answers
        ChildProcess.awaitReady(ImmutableList.of(process), () -> {
            try (TSocket socket = new TSocket("127.0.0.1", port, 2_000)) {
                socket.open();
                return new ThriftHiveMetastore.Client(new TBinaryProtocol(socket)).getAllDatabases().contains("default");
            }
        });
    }

    public static synchronized HiveServer shared()
            throws IOException, InterruptedException
    {
        if (shared == null) {
            shared = new HiveServer();
        }
        return shared;
    }

    public String uri()
    {
        return "thrift://127.0.0.1:" + port;
    }
}
