package dev.silt.plugin.catalog.unity;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import dev.silt.metadata.action.ActionJson;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import jakarta.annotation.PreDestroy;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_CATALOG_ERROR;
import static io.trino.spi.StandardErrorCode.INVALID_ARGUMENTS;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;

/**
 * Unity Catalog's REST API: sign-in, retries, paging and errors. An {@code action} completes the words "cannot ..." in an error.
 */
final class UnityClient
{
    // The most that the specification allows for tables
    private static final int PAGE_SIZE = 50;

    private final UnityConfig config;
    private final HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final UnitySignIn signIn;

    @Inject
    UnityClient(UnityConfig config, InstantSource clock)
    {
        this.config = config;
        this.signIn = new UnitySignIn(config, client, clock);
    }

    @PreDestroy
    public void close()
    {
        client.shutdownNow();
    }

    static ObjectNode object()
    {
        return ActionJson.MAPPER.createObjectNode();
    }

    /**
     * Empty if there is no such thing.
     */
    Optional<JsonNode> find(String path, String action)
    {
        return Optional.of(call("GET", path, Optional.empty(), true, action)).filter(reply -> reply.status() != 404).map(reply -> expect(reply, action));
    }

    JsonNode get(String path, String action)
    {
        return expect(call("GET", path, Optional.empty(), true, action), action);
    }

    /**
     * For a request that may take effect twice.
     */
    JsonNode postRepeatable(String path, JsonNode body, String action)
    {
        return expect(call("POST", path, Optional.of(body), true, action), action);
    }

    /**
     * Reads all pages. Only the token says whether there are more: a page may be short or empty.
     *
     * @param path with a query
     */
    <T> List<T> list(String path, String field, Function<JsonNode, Optional<T>> reader, String action)
    {
        ImmutableList.Builder<T> items = ImmutableList.builder();
        Set<String> tokens = new HashSet<>();
        String token = "";
        do {
            if (!tokens.add(token)) {
                throw failure(action, new IOException("it gave the same page twice"));
            }
            JsonNode page = get(path + "&max_results=" + PAGE_SIZE + (token.isEmpty() ? "" : "&page_token=" + UnityName.escape(token)), action);
            page.path(field).forEach(item -> reader.apply(item).ifPresent(items::add));
            token = page.path("next_page_token").asText("");
        }
        while (!token.isEmpty());
        return items.build();
    }

    Reply call(String method, String path, Optional<JsonNode> body, boolean repeatable, String action)
    {
        try {
            return send(method, path, body, repeatable);
        }
        catch (IOException e) {
            throw failure(action, e);
        }
    }

    /**
     * @throws IOException if the request may have taken effect
     */
    Reply send(String method, String path, Optional<JsonNode> body, boolean repeatable)
            throws IOException
    {
        Reply reply = Retries.send(repeatable, () -> {
            Optional<String> token = signIn.token();
            Reply first = sendOnce(method, path, body, token);
            return first.status() == 401 && token.filter(signIn::reject).isPresent() ? sendOnce(method, path, body, signIn.token()) : first;
        });
        if (reply.isUncertain()) {
            throw new IOException(reply.toString());
        }
        // The sign-in page of a proxy must not pass for an empty catalog, or for a commit
        if (reply.isSuccess() && reply.status() != 204 && !method.equals("DELETE") && !reply.body().isObject()) {
            throw new IOException("the answer is not JSON; check delta.unity-catalog.uri");
        }
        return reply;
    }

    static JsonNode expect(Reply reply, String action)
    {
        if (reply.isSuccess()) {
            return reply.body();
        }
        ErrorCodeSupplier code = switch (reply.status()) {
            case 400 -> INVALID_ARGUMENTS;
            case 401, 403 -> PERMISSION_DENIED;
            case 404 -> StandardErrorCode.NOT_FOUND;
            case 501 -> NOT_SUPPORTED;
            default -> DELTA_LAKE_CATALOG_ERROR;
        };
        throw new TrinoException(code, "Unity Catalog: cannot %s: %s".formatted(action, reply));
    }

    static TrinoException failure(String action, IOException cause)
    {
        return new TrinoException(DELTA_LAKE_CATALOG_ERROR, "Unity Catalog: cannot %s: %s".formatted(action, cause.getMessage()), cause);
    }

    /**
     * A field that the specification requires.
     */
    static JsonNode field(JsonNode json, String name, String action)
    {
        if (!json.hasNonNull(name)) {
            throw failure(action, new IOException("its answer lacks " + name));
        }
        return json.get(name);
    }

    private Reply sendOnce(String method, String path, Optional<JsonNode> body, Optional<String> token)
            throws IOException
    {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(config.getUri() + "/api/2.1/unity-catalog" + path))
                .header("User-Agent", "Silt")
                .method(method, body.map(json -> HttpRequest.BodyPublishers.ofString(json.toString())).orElse(HttpRequest.BodyPublishers.noBody()));
        body.ifPresent(_ -> request.header("Content-Type", "application/json"));
        token.ifPresent(value -> request.header("Authorization", "Bearer " + value));
        return Reply.to(client, request.build(), config.getRequestTimeout().toJavaTime()).without(token.stream().toList());
    }
}
