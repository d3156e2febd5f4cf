package dev.silt.testing.catalog;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.testing.Prerequisites;
import dev.silt.testing.Scratch;
import dev.silt.testing.server.ChildProcess;
import dev.silt.testing.server.Ports;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.Map;

/**
 * Moto's Glue, in a process that ends with this one.
 */
final class GlueServer
{
    private static GlueServer shared;

    private final int port = Ports.free();

    private GlueServer()
            throws IOException, InterruptedException
    {
        ChildProcess process = ChildProcess.start(
                "moto",
                Scratch.newFolder("glue"),
                ImmutableList.of(Prerequisites.program("moto_server").toString(), "--host", "127.0.0.1", "--port", String.valueOf(port)),
                ImmutableMap.of("AWS_EC2_METADATA_DISABLED", "true"));
        ChildProcess.awaitReady(ImmutableList.of(process), () -> {
            new Socket(InetAddress.getLoopbackAddress(), port).close();
            return true;
        });
    }

    static synchronized GlueServer shared()
            throws IOException, InterruptedException
    {
        if (shared == null) {
            shared = new GlueServer();
        }
        return shared;
    }

    URI endpoint()
    {
        return URI.create("http://127.0.0.1:" + port);
    }

    Map<String, String> catalogProperties()
    {
        return ImmutableMap.of(
                "hive.metastore", "glue",
                "hive.metastore.glue.endpoint-url", endpoint().toString(),
                "hive.metastore.glue.region", "us-east-1",
                "hive.metastore.glue.aws-access-key", "silt",
                "hive.metastore.glue.aws-secret-key", "glue-secret");
    }
}
