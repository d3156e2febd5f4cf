package dev.silt.testing.server;

import io.trino.server.Server;

/** The entry point of a node's process. It is copied there alone, so it may use only Trino and the JDK. */
public final class TrinoMain
{
    private TrinoMain() {}

    public static void main(String[] arguments)
    {
        // A launcher that was killed must not leave a node holding the port
        ProcessHandle.current().parent().ifPresent(launcher -> launcher.onExit().thenRun(() -> System.exit(1)));
        new Server().start(arguments[0]);
    }
}
