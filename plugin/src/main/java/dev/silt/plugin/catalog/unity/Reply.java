package dev.silt.plugin.catalog.unity;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Ascii;
import com.google.common.primitives.Ints;
import dev.silt.metadata.action.ActionJson;

import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * A server's answer. A body may hold credentials, so only an error's own message is ever shown.
 *
 * @param body missing unless it is JSON
 */
record Reply(int status, JsonNode body, Optional<Duration> retryAfter)
{
    private static final int MAX_MESSAGE_LENGTH = 1000;

    /**
     * @throws IOException if no whole answer came in time
     */
    static Reply to(HttpClient client, HttpRequest request, Duration timeout)
            throws IOException
    {
        CompletableFuture<HttpResponse<byte[]>> pending = client.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray());
        try {
            HttpResponse<byte[]> response = pending.get(timeout.toMillis(), MILLISECONDS);
            return new Reply(response.statusCode(), parse(response.body()), response.headers().firstValue("Retry-After").map(Ints::tryParse).map(Duration::ofSeconds));
        }
        catch (ExecutionException e) {
            throw new IOException("no answer from %s: %s".formatted(request.uri().getAuthority(), e.getCause()), e.getCause());
        }
        catch (TimeoutException e) {
            throw new IOException("no answer from %s within %s".formatted(request.uri().getAuthority(), io.airlift.units.Duration.succinctNanos(timeout.toNanos())), e);
        }
        catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted while waiting for " + request.uri().getAuthority(), e);
        }
        finally {
            pending.cancel(true);
        }
    }

    boolean isSuccess()
    {
        return status / 100 == 2;
    }

    /**
     * The Delta API's error type, or the classic API's error code.
     */
    String errorType()
    {
        return body.at("/error/type").asText(body.path("error_code").asText());
    }

    boolean isAlreadyExists()
    {
        // The classic API answers some of these with 400
        return errorType().endsWith("ALREADY_EXISTS") || errorType().equals("AlreadyExistsException");
    }

    boolean isBacklog()
    {
        return errorType().equals("ResourceExhaustedException");
    }

    /**
     * Whether the request may have taken effect although it failed.
     */
    boolean isUncertain()
    {
        return status == 408 || (status >= 500 && status != 501);
    }

    Reply without(Collection<String> secrets)
    {
        if (isSuccess()) {
            return this;
        }
        String text = body.toString();
        for (String secret : secrets) {
            String quoted = TextNode.valueOf(secret).toString();
            text = text.replace(quoted.substring(1, quoted.length() - 1), "***");
        }
        return new Reply(status, parse(text.getBytes(UTF_8)), retryAfter);
    }

    @Override
    public String toString()
    {
        String message = Stream.of("/error/message", "/message", "/error_description", "/error").map(body::at).filter(JsonNode::isTextual).map(JsonNode::asText).findFirst().orElse("");
        return (Ascii.truncate(message, MAX_MESSAGE_LENGTH, "...") + " (HTTP %s)".formatted(status)).strip();
    }

    private static JsonNode parse(byte[] body)
    {
        try {
            return ActionJson.MAPPER.readTree(body);
        }
        catch (IOException _) {
            return MissingNode.getInstance();
        }
    }
}
