package dev.silt.plugin.catalog.unity;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Suppliers;
import com.google.inject.Inject;

import java.util.Set;
import java.util.function.Supplier;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * Finds out, once, whether the server has the Delta API. Without it, only tables whose log is in storage can be used.
 */
final class DeltaApi
{
    private static final String VERSION = "1.0";

    private final Supplier<Set<String>> endpoints;

    @Inject
    DeltaApi(UnityClient client, UnityConfig config)
    {
        endpoints = Suppliers.memoize(() -> {
            String action = "read the configuration of its Delta API, which this needs and servers have from version 0.5";
            JsonNode answer = client.get("/delta/v1/config?catalog=%s&protocol-versions=%s".formatted(UnityName.escape(config.getCatalog()), VERSION), action);
            return answer.path("endpoints").valueStream().map(JsonNode::asText).collect(toImmutableSet());
        });
    }

    void checkAvailable()
    {
        var _ = endpoints.get();
    }

    boolean takesMetrics()
    {
        // A server may fill in the catalog's name
        return endpoints.get().stream().anyMatch(endpoint -> endpoint.startsWith("POST /v1/") && endpoint.endsWith("/tables/{table}/metrics"));
    }
}
