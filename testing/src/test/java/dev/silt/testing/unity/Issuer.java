package dev.silt.testing.unity;

import com.google.common.base.Splitter;

import java.net.URLDecoder;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Instant;
import java.util.Base64;
import java.util.List;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Stands in for an OAuth issuer. Its tokens are signed, and the real server checks them against its keys.
 */
final class Issuer
{
    static final String AUDIENCE = "silt";
    static final String SECRET = "client secret+/=&:";

    private final KeyPair keys;
    private final String url = Http.url(Http.serve(this::answer));

    Issuer()
            throws GeneralSecurityException
    {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        keys = generator.generateKeyPair();
    }

    String url()
    {
        return url;
    }

    String token(String subject)
    {
        long now = Instant.now().getEpochSecond();
        String claims = "{\"iss\":\"%s\",\"aud\":\"%s\",\"sub\":\"%s\",\"iat\":%s,\"exp\":%s}".formatted(url, AUDIENCE, subject, now, now + 3600);
        String content = encode("{\"alg\":\"RS256\",\"typ\":\"JWT\",\"kid\":\"key\"}".getBytes(UTF_8)) + "." + encode(claims.getBytes(UTF_8));
        try {
            Signature signature = Signature.getInstance("SHA256withRSA");
            signature.initSign(keys.getPrivate());
            signature.update(content.getBytes(UTF_8));
            return content + "." + encode(signature.sign());
        }
        catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private Http.Answer answer(Http.Call call)
    {
        RSAPublicKey key = (RSAPublicKey) keys.getPublic();
        return switch (call.path()) {
            case "/.well-known/openid-configuration" -> new Http.Answer(200, "{\"issuer\":\"%1$s\",\"jwks_uri\":\"%1$s/keys\"}".formatted(url));
            case "/keys" -> new Http.Answer(200, "{\"keys\":[{\"kty\":\"RSA\",\"alg\":\"RS256\",\"use\":\"sig\",\"kid\":\"key\",\"n\":\"%s\",\"e\":\"%s\"}]}"
                    .formatted(encode(key.getModulus().toByteArray()), encode(key.getPublicExponent().toByteArray())));
            default -> issue(call);
        };
    }

    private Http.Answer issue(Http.Call call)
    {
        List<String> client = Splitter.on(':').splitToStream(new String(Base64.getDecoder().decode(call.headers().get("Authorization").substring("Basic ".length())), UTF_8))
                .map(part -> URLDecoder.decode(part, UTF_8))
                .toList();
        if (!client.get(1).equals(SECRET) || !call.form().get("grant_type").equals("client_credentials")) {
            // A careless issuer, which repeats what it was sent
            return new Http.Answer(401, "{\"error\":\"invalid_client\",\"error_description\":\"Unknown secret %s\"}".formatted(client.get(1)));
        }
        return new Http.Answer(200, "{\"access_token\":\"%s\",\"token_type\":\"Bearer\",\"expires_in\":3600}".formatted(token(client.getFirst())));
    }

    private static String encode(byte[] bytes)
    {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
