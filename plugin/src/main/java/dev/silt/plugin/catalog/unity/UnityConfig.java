package dev.silt.plugin.catalog.unity;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.configuration.ConfigSecuritySensitive;
import io.airlift.units.Duration;
import io.airlift.units.MinDuration;
import jakarta.validation.constraints.AssertTrue;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

public class UnityConfig
{
    private String uri = "";
    private String catalog = "";
    private Optional<String> token = Optional.empty();
    private Optional<String> tokenEndpoint = Optional.empty();
    private Optional<String> clientId = Optional.empty();
    private Optional<String> clientSecret = Optional.empty();
    private Optional<String> scope = Optional.empty();
    private boolean tokenExchangeEnabled;
    private boolean vendedCredentialsEnabled = true;
    private Duration requestTimeout = new Duration(1, TimeUnit.MINUTES);

    public String getUri()
    {
        return uri;
    }

    @Config("delta.unity-catalog.uri")
    @ConfigDescription("URL of the Unity Catalog server")
    public UnityConfig setUri(String uri)
    {
        // People also paste the address of the API
        this.uri = uri.strip().replaceFirst("(/api/2\\.1/unity-catalog)?/*$", "");
        return this;
    }

    public String getCatalog()
    {
        return catalog;
    }

    @Config("delta.unity-catalog.catalog")
    @ConfigDescription("The catalog on that server whose schemas are shown")
    public UnityConfig setCatalog(String catalog)
    {
        this.catalog = catalog.strip();
        return this;
    }

    public Optional<String> getToken()
    {
        return token;
    }

    @Config("delta.unity-catalog.token")
    @ConfigDescription("A bearer token")
    @ConfigSecuritySensitive
    public UnityConfig setToken(String token)
    {
        this.token = text(token);
        return this;
    }

    public Optional<String> getTokenEndpoint()
    {
        return tokenEndpoint;
    }

    @Config("delta.unity-catalog.oauth2.server-uri")
    @ConfigDescription("The token endpoint of an OAuth issuer")
    public UnityConfig setTokenEndpoint(String tokenEndpoint)
    {
        this.tokenEndpoint = text(tokenEndpoint);
        return this;
    }

    public Optional<String> getClientId()
    {
        return clientId;
    }

    @Config("delta.unity-catalog.oauth2.client-id")
    public UnityConfig setClientId(String clientId)
    {
        this.clientId = text(clientId);
        return this;
    }

    public Optional<String> getClientSecret()
    {
        return clientSecret;
    }

    @Config("delta.unity-catalog.oauth2.client-secret")
    @ConfigSecuritySensitive
    public UnityConfig setClientSecret(String clientSecret)
    {
        this.clientSecret = text(clientSecret);
        return this;
    }

    public Optional<String> getScope()
    {
        return scope;
    }

    @Config("delta.unity-catalog.oauth2.scope")
    public UnityConfig setScope(String scope)
    {
        this.scope = text(scope);
        return this;
    }

    public boolean isTokenExchangeEnabled()
    {
        return tokenExchangeEnabled;
    }

    @Config("delta.unity-catalog.oauth2.token-exchange-enabled")
    @ConfigDescription("Exchange the issuer's token for one of the server's own, as the open-source server needs")
    public UnityConfig setTokenExchangeEnabled(boolean tokenExchangeEnabled)
    {
        this.tokenExchangeEnabled = tokenExchangeEnabled;
        return this;
    }

    public boolean isVendedCredentialsEnabled()
    {
        return vendedCredentialsEnabled;
    }

    @Config("delta.unity-catalog.vended-credentials-enabled")
    @ConfigDescription("Reach each table with credentials from Unity Catalog, and not with those of the file system's properties")
    public UnityConfig setVendedCredentialsEnabled(boolean vendedCredentialsEnabled)
    {
        this.vendedCredentialsEnabled = vendedCredentialsEnabled;
        return this;
    }

    @MinDuration("1ms")
    public Duration getRequestTimeout()
    {
        return requestTimeout;
    }

    @Config("delta.unity-catalog.request-timeout")
    public UnityConfig setRequestTimeout(Duration requestTimeout)
    {
        this.requestTimeout = requestTimeout;
        return this;
    }

    @AssertTrue(message = "delta.unity-catalog.uri must be set, and it and delta.unity-catalog.oauth2.server-uri must be http or https URLs with no user name or password")
    public boolean isUriValid()
    {
        return isHttp(uri) && tokenEndpoint.stream().allMatch(UnityConfig::isHttp);
    }

    @AssertTrue(message = "delta.unity-catalog.catalog must be the name of a catalog in Unity Catalog")
    public boolean isCatalogValid()
    {
        return UnityName.isLegal(catalog);
    }

    @AssertTrue(message = "delta.unity-catalog.token must be the token alone, with no spaces")
    public boolean isTokenValid()
    {
        return token.stream().allMatch(UnitySignIn::isToken);
    }

    @AssertTrue(message = "delta.unity-catalog.oauth2 needs server-uri, client-id and client-secret together, and no delta.unity-catalog.token")
    public boolean isSignInValid()
    {
        if (tokenEndpoint.isPresent()) {
            return clientId.isPresent() && clientSecret.isPresent() && token.isEmpty();
        }
        return clientId.isEmpty() && clientSecret.isEmpty() && scope.isEmpty() && !tokenExchangeEnabled;
    }

    private static Optional<String> text(String value)
    {
        return Optional.ofNullable(value).map(String::strip).filter(text -> !text.isEmpty());
    }

    private static boolean isHttp(String text)
    {
        try {
            URI parsed = new URI(text);
            return text.matches("(?i)https?://.*") && parsed.getHost() != null && parsed.getUserInfo() == null;
        }
        catch (URISyntaxException _) {
            return false;
        }
    }
}
