package dev.silt.testing.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Adds to Moto what Glue does and it does not: short pages, throttling and lost replies.
 */
final class GlueProxy
        implements Closeable
{
    private static final int PAGE = 2;
    private static final Map<String, String> LISTS = ImmutableMap.of("GetTables", "TableList", "GetDatabases", "DatabaseList");
    private static final ObjectMapper JSON = new ObjectMapper();

    private final URI glue;
    private final HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final Map<String, Fault> faults = new ConcurrentHashMap<>();

    /**
     * @param applied whether Glue acts on the request all the same
     */
    record Fault(int status, String code, boolean applied) {}

    GlueProxy(URI glue)
            throws IOException
    {
        this.glue = glue;
        server.createContext("/", this::handle);
        server.start();
    }

    String endpoint()
    {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    void failOnce(String action, Fault fault)
    {
        faults.put(action, fault);
    }

    Set<String> pendingFaults()
    {
        return faults.keySet();
    }

    private void handle(HttpExchange exchange)
            throws IOException
    {
        String action = exchange.getRequestHeaders().getFirst("X-Amz-Target").replace("AWSGlue.", "");
        ObjectNode request = (ObjectNode) JSON.readTree(exchange.getRequestBody());
        int start = Optional.ofNullable(request.remove("NextToken")).map(JsonNode::asInt).orElse(0);
        Fault fault = faults.remove(action);
        if (fault != null) {
            if (fault.applied()) {
                forward(exchange, request);
            }
            reply(exchange, fault.status(), JSON.createObjectNode().put("__type", fault.code()).put("Message", fault.code()).toString());
            return;
        }
        HttpResponse<String> response = forward(exchange, request);
        boolean paged = response.statusCode() == 200 && LISTS.containsKey(action);
        response.headers().firstValue("X-Amzn-ErrorType").ifPresent(type -> exchange.getResponseHeaders().add("X-Amzn-ErrorType", type));
        reply(exchange, response.statusCode(), paged ? page(JSON.readTree(response.body()), LISTS.get(action), start) : response.body());
    }

    private static String page(JsonNode all, String field, int start)
    {
        ObjectNode page = JSON.createObjectNode();
        page.putArray(field).addAll(all.get(field).valueStream().skip(start).limit(PAGE).toList());
        return (start + PAGE < all.get(field).size() ? page.put("NextToken", String.valueOf(start + PAGE)) : page).toString();
    }

    private HttpResponse<String> forward(HttpExchange exchange, JsonNode body)
    {
        HttpRequest.Builder request = HttpRequest.newBuilder(glue).POST(HttpRequest.BodyPublishers.ofString(body.toString()));
        Stream.of("X-Amz-Target", "Authorization", "Content-Type").forEach(name -> request.header(name, exchange.getRequestHeaders().getFirst(name)));
        return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
    }

    private static void reply(HttpExchange exchange, int status, String body)
            throws IOException
    {
        try (exchange) {
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
        }
    }

    @Override
    public void close()
    {
        server.stop(0);
        client.close();
    }
}
