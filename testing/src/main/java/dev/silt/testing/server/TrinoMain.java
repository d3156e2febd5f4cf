package dev.silt.testing.server;

import io.trino.server.Server;

/** The entry point of a node's process. It is copied there alone, so it may use only Trino and the JDK. */
public final class TrinoMain
{
    private TrinoMain() {}

    public static void main(String[] arguments)
    {
        // A launcher that was killed must not leave a node holding the port
        ProcessHandle launcher = ProcessHandle.current().parent().orElseThrow();
        Thread.ofVirtual().start(() -> {
            launcher.onExit().join();
            System.exit(1);
        });
        new Server().start(arguments[0]);
    }
}
