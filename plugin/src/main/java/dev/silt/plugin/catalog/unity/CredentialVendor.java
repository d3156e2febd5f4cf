package dev.silt.plugin.catalog.unity;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.plugin.catalog.CatalogTable;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;

import java.time.Duration;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static java.util.Comparator.comparingInt;

/**
 * Fetches and keeps each table's credentials. Every server does so for itself, so that none travels with a query.
 */
final class CredentialVendor
{
    private static final int MAX_ENTRIES = 10_000;

    private final UnityClient client;
    private final LoadingCache<Key, Renewing<List<Grant>>> grants;

    private record Key(TableRoot root, Optional<UnityTable> table, boolean write) {}

    @Inject
    CredentialVendor(UnityClient client, InstantSource clock)
    {
        this.client = client;
        this.grants = CacheBuilder.newBuilder().maximumSize(MAX_ENTRIES).expireAfterAccess(Duration.ofHours(1)).build(CacheLoader.from(() -> new Renewing<>(clock)));
    }

    /**
     * Credentials that are good for some minutes yet.
     */
    Grant grant(CatalogTable entry, Optional<UnityTable> table, Location location, boolean write)
    {
        return grants.getUnchecked(new Key(entry.root(), table, write)).get(() -> fetch(entry, table, write)).stream()
                .filter(grant -> grant.covers(location))
                .max(comparingInt(grant -> grant.prefix().url().length()))
                .orElseThrow(() -> new TrinoException(PERMISSION_DENIED, "Delta table %s: the credentials that Unity Catalog gives for it do not cover %s".formatted(entry.label(), location)));
    }

    private Renewing.Lease<List<Grant>> fetch(CatalogTable entry, Optional<UnityTable> table, boolean write)
    {
        String action = "get credentials to %s table %s".formatted(write ? "write" : "read", entry.label());
        String operation = write ? "READ_WRITE" : "READ";
        List<Grant> fetched = table.map(known -> switch (known.kind()) {
            case CATALOG_MANAGED -> fromDeltaApi(known.name().deltaPath() + "/credentials?operation=" + operation, action);
            case STAGED -> fromDeltaApi("/delta/v1/staging-tables/%s/credentials".formatted(UnityName.escape(known.id())), action);
            case PLAIN -> fromClassicApi(entry, "table", UnityClient.object().put("table_id", known.id()).put("operation", operation), action);
            case PLANNED -> forPath(entry, "PATH_CREATE_TABLE", action);
        }).orElseGet(() -> forPath(entry, "PATH_" + operation, action));
        return new Renewing.Lease<>(fetched, fetched.stream().flatMap(grant -> grant.expiry().stream()).min(Comparator.naturalOrder()));
    }

    private List<Grant> forPath(CatalogTable entry, String operation, String action)
    {
        return fromClassicApi(entry, "path", UnityClient.object().put("url", UnityLocations.toUri(entry.root())).put("operation", operation), action);
    }

    private List<Grant> fromClassicApi(CatalogTable entry, String kind, JsonNode request, String action)
    {
        return ImmutableList.of(Grant.fromClassicApi(entry.root(), client.postRepeatable("/temporary-%s-credentials".formatted(kind), request, action), action));
    }

    private List<Grant> fromDeltaApi(String path, String action)
    {
        return client.get(path, action).path("storage-credentials").valueStream().map(credential -> Grant.fromDeltaApi(credential, action)).toList();
    }
}
