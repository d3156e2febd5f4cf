package dev.silt.testing.unity;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.silt.metadata.action.ActionJson;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.function.Function;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Small servers on 127.0.0.1, and requests to them.
 */
final class Http
{
    private static final HttpClient CLIENT = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private Http() {}

    record Call(String method, String path, Map<String, String> headers, String body)
    {
        Map<String, String> form()
        {
            return Maps.transformValues(Splitter.on('&').withKeyValueSeparator('=').split(body), value -> URLDecoder.decode(value, UTF_8));
        }

        Answer sendTo(String server)
        {
            HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(server + path)).method(method, HttpRequest.BodyPublishers.ofString(body));
            headers.forEach(request::header);
            HttpResponse<String> response = CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
            return new Answer(response.statusCode(), response.body());
        }
    }

    record Answer(int status, String body)
    {
        /**
         * Closes the connection with no reply.
         */
        static final Answer LOST = new Answer(0, "");

        JsonNode json()
        {
            assertThat(status).as(body).isBetween(200, 299);
            return ActionJson.parse("answer", body);
        }
    }

    static HttpServer serve(Function<Call, Answer> handler)
    {
        try {
            HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
            server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
            server.createContext("/", exchange -> answer(exchange, handler));
            server.start();
            return server;
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String url(HttpServer server)
    {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private static void answer(HttpExchange exchange, Function<Call, Answer> handler)
            throws IOException
    {
        try (exchange) {
            Map<String, String> headers = Maps.toMap(
                    Iterables.filter(ImmutableList.of("Authorization", "Content-Type"), exchange.getRequestHeaders()::containsKey),
                    exchange.getRequestHeaders()::getFirst);
            Answer answer = handler.apply(new Call(exchange.getRequestMethod(), exchange.getRequestURI().toString(), headers, new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
            if (!answer.equals(Answer.LOST)) {
                byte[] body = answer.body().getBytes(UTF_8);
                // Keeps retries quick
                exchange.getResponseHeaders().add("Retry-After", "0");
                exchange.sendResponseHeaders(answer.status(), body.length == 0 ? -1 : body.length);
                exchange.getResponseBody().write(body);
            }
        }
    }
}
