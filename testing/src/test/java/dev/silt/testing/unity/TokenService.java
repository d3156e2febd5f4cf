package dev.silt.testing.unity;

import com.fasterxml.jackson.databind.JsonNode;
import dev.silt.metadata.action.ActionJson;
import dev.silt.testing.S3Server;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;

import static java.util.UUID.randomUUID;

/**
 * Stands in for AWS's token service, from which the real server gets what it vends. Its clock moves only when a test moves it.
 */
final class TokenService
        implements InstantSource
{
    static final Duration LIFETIME = Duration.ofHours(1);
    static final String KEY_PREFIX = "VENDED";

    private final Map<String, Key> keys = new ConcurrentHashMap<>();
    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
    private final String url = Http.url(Http.serve(this::assumeRole));

    /**
     * @param policy what the catalog limited the key to
     */
    record Key(JsonNode policy, Instant expiry)
    {
        boolean allows(String action, String bucketAndPath)
        {
            return policy.path("Statement").valueStream()
                    .filter(statement -> statement.path("Action").valueStream().anyMatch(allowed -> allowed.asText().equals(action)))
                    .flatMap(statement -> statement.path("Resource").valueStream().map(JsonNode::asText))
                    .anyMatch(resource -> resource.endsWith("/*") && ("arn:aws:s3:::" + bucketAndPath).startsWith(resource.substring(0, resource.length() - 1)));
        }
    }

    String url()
    {
        return url;
    }

    Key key(String accessKey)
    {
        return keys.get(accessKey);
    }

    @Override
    public Instant instant()
    {
        return now.get();
    }

    void advance(Duration duration)
    {
        now.updateAndGet(time -> time.plus(duration));
    }

    private Http.Answer assumeRole(Http.Call call)
    {
        String accessKey = KEY_PREFIX + randomUUID().toString().replace("-", "");
        Key key = new Key(ActionJson.parse("policy", call.form().get("Policy")), instant().plus(LIFETIME).truncatedTo(ChronoUnit.SECONDS));
        keys.put(accessKey, key);
        return new Http.Answer(200, ("<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>%1$s</AccessKeyId><SecretAccessKey>%2$s</SecretAccessKey>"
                + "<SessionToken>%1$s-token</SessionToken><Expiration>%3$s</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>")
                .formatted(accessKey, S3Server.secretKey(accessKey), key.expiry()));
    }
}
