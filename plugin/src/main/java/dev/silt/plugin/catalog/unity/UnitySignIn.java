package dev.silt.plugin.catalog.unity;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Base64;
import java.util.List;
import java.util.Optional;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Supplies the bearer token: a fixed one, or one that an OAuth issuer gives for client credentials.
 */
final class UnitySignIn
{
    private static final CharMatcher TOKEN_CHARACTERS = CharMatcher.inRange('!', '~');
    private static final String ACCESS_TOKEN_TYPE = "urn:ietf:params:oauth:token-type:access_token";

    private final UnityConfig config;
    private final HttpClient client;
    private final InstantSource clock;
    private final Renewing<String> issued;

    UnitySignIn(UnityConfig config, HttpClient client, InstantSource clock)
    {
        this.config = config;
        this.client = client;
        this.clock = clock;
        this.issued = new Renewing<>(clock);
    }

    /**
     * Any other text would be quoted in the error that a bad header gives.
     */
    static boolean isToken(String text)
    {
        return !text.isEmpty() && TOKEN_CHARACTERS.matchesAllOf(text);
    }

    Optional<String> token()
    {
        return config.getTokenEndpoint().map(endpoint -> issued.get(() -> signIn(endpoint))).or(config::getToken);
    }

    /**
     * Drops a token that the server refused, and tells whether there can be another.
     */
    boolean reject(String token)
    {
        issued.discard(token);
        return config.getTokenEndpoint().isPresent();
    }

    private Renewing.Lease<String> signIn(String endpoint)
    {
        String secret = config.getClientSecret().orElseThrow();
        String basic = Base64.getEncoder().encodeToString((UnityName.escape(config.getClientId().orElseThrow()) + ":" + UnityName.escape(secret)).getBytes(UTF_8));
        Renewing.Lease<String> token = request(
                HttpRequest.newBuilder(URI.create(endpoint)).header("Authorization", "Basic " + basic),
                "grant_type=client_credentials" + config.getScope().map(scope -> "&scope=" + UnityName.escape(scope)).orElse(""),
                ImmutableList.of(basic, secret));
        if (!config.isTokenExchangeEnabled()) {
            return token;
        }
        return request(
                HttpRequest.newBuilder(URI.create(config.getUri() + "/api/1.0/unity-control/auth/tokens")),
                "grant_type=urn:ietf:params:oauth:grant-type:token-exchange&requested_token_type=%1$s&subject_token_type=%1$s&subject_token=%2$s"
                        .formatted(ACCESS_TOKEN_TYPE, UnityName.escape(token.value())),
                ImmutableList.of(token.value()));
    }

    private Renewing.Lease<String> request(HttpRequest.Builder builder, String form, List<String> secrets)
    {
        HttpRequest request = builder.header("Content-Type", "application/x-www-form-urlencoded").POST(HttpRequest.BodyPublishers.ofString(form)).build();
        String action = "sign in at " + request.uri();
        Instant start = clock.instant();
        try {
            Reply reply = Retries.send(true, () -> Reply.to(client, request, config.getRequestTimeout().toJavaTime())).without(secrets);
            String token = UnityClient.expect(reply, action).path("access_token").asText();
            if (!isToken(token)) {
                throw UnityClient.failure(action, new IOException("the answer holds no usable access_token"));
            }
            return new Renewing.Lease<>(token, Optional.of(reply.body().path("expires_in").asLong()).filter(seconds -> seconds > 0).map(start::plusSeconds));
        }
        catch (IOException e) {
            throw UnityClient.failure(action, e);
        }
    }
}
