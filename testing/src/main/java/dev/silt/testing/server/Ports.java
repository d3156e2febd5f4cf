package dev.silt.testing.server;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** TCP ports on 127.0.0.1. */
public final class Ports
{
    private Ports() {}

    public static int free()
    {
        return requireFree(0);
    }

    static int requireFree(int port)
    {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
        catch (IOException | IllegalArgumentException e) {
            throw new CommandException("cannot listen on port %s (%s): choose another with --port".formatted(port, e.getMessage()));
        }
    }
}
