package dev.silt.testing.benchmark;

import com.google.common.collect.ImmutableList;
import com.sun.net.httpserver.HttpServer;
import org.junit.jupiter.api.Test;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

import static org.assertj.core.api.Assertions.assertThat;

final class TestLatencyProxy
{
    @Test
    void testDelaysEachRequestOnceWhateverItsSize()
            throws Exception
    {
        HttpServer echo = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        echo.createContext("/", exchange -> {
            try (exchange) {
                byte[] body = exchange.getRequestBody().readAllBytes();
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
            }
        });
        echo.start();
        AtomicInteger delays = new AtomicInteger();
        try (LatencyProxy proxy = new LatencyProxy(echo.getAddress().getPort(), delays::incrementAndGet); HttpClient client = HttpClient.newHttpClient()) {
            for (int size : ImmutableList.of(1, 3_000_000, 10)) {
                byte[] body = new byte[size];
                new Random(size).nextBytes(body);
                HttpRequest request = HttpRequest.newBuilder(Minio.endpoint(proxy.port()).resolve("/key")).PUT(BodyPublishers.ofByteArray(body)).build();
                assertThat(client.send(request, BodyHandlers.ofByteArray()).body()).isEqualTo(body);
            }
            assertThat(delays).hasValue(3);
        }
        finally {
            echo.stop(0);
        }
    }
}
