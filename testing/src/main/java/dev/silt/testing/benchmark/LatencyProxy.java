package dev.silt.testing.benchmark;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.regex.Pattern;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/** Relays HTTP connections to a local port, and holds back the start of each request. Bodies flow at full speed. */
final class LatencyProxy
        implements Closeable
{
    private static final Pattern REQUEST_LINE = Pattern.compile("(GET|HEAD|PUT|POST|DELETE) /\\S* HTTP/1\\.1\r\n");
    private static final int LONGEST_REQUEST_LINE = 2048;

    private final ServerSocket listener;
    private final int targetPort;
    private final Runnable delay;

    LatencyProxy(int targetPort, Runnable delay)
            throws IOException
    {
        this.listener = new ServerSocket(0, 1024, InetAddress.getLoopbackAddress());
        this.targetPort = targetPort;
        this.delay = delay;
        Thread.ofPlatform().daemon().start(this::acceptConnections);
    }

    int port()
    {
        return listener.getLocalPort();
    }

    private void acceptConnections()
    {
        try (listener) {
            while (true) {
                Socket client = listener.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), targetPort);
                Thread.ofPlatform().daemon().start(() -> relay(client, server, delay));
                Thread.ofPlatform().daemon().start(() -> relay(server, client, () -> {}));
            }
        }
        catch (IOException _) {
            // The proxy or its target was closed, and clients will be refused
        }
    }

    private static void relay(Socket from, Socket to, Runnable beforeRequest)
    {
        try (from; to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[256 * 1024];
            for (int length = from.getInputStream().read(buffer); length >= 0; length = from.getInputStream().read(buffer)) {
                // A client sends a request only after the last response, so a request always begins a read
                if (REQUEST_LINE.matcher(new String(buffer, 0, Math.min(length, LONGEST_REQUEST_LINE), ISO_8859_1)).lookingAt()) {
                    beforeRequest.run();
                }
                to.getOutputStream().write(buffer, 0, length);
            }
        }
        catch (IOException _) {
            // One end hung up, and now so has the other
        }
    }

    @Override
    public void close()
            throws IOException
    {
        listener.close();
    }
}
