package dev.silt.plugin.catalog.unity;

import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.plugin.catalog.CatalogTable;
import io.trino.spi.connector.SchemaTableName;

import java.util.Map;
import java.util.Optional;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

/**
 * What any server needs to know to reach a table. It travels in handles, so it holds no credential.
 *
 * @param id empty for a table that is yet to be external
 * @param required the properties that the catalog asks of a new or replaced table
 */
record UnityTable(Kind kind, UnityName name, String id, Map<String, String> required)
{
    private static final String REQUIRED = "required.";

    enum Kind
    {
        /**
         * Its log is in storage alone.
         */
        PLAIN,
        CATALOG_MANAGED,
        /**
         * To become catalog-managed, once its first version is written.
         */
        STAGED,
        /**
         * To become an external table.
         */
        PLANNED,
    }

    /**
     * Empty for a table that is read by its location.
     */
    static Optional<UnityTable> of(CatalogTable table)
    {
        Map<String, String> attributes = table.attributes();
        return Optional.ofNullable(attributes.get("kind")).map(kind -> new UnityTable(
                Kind.valueOf(kind),
                new UnityName(attributes.get("catalog"), attributes.get("schema"), attributes.get("table")),
                attributes.get("id"),
                attributes.entrySet().stream()
                        .filter(entry -> entry.getKey().startsWith(REQUIRED))
                        .collect(toImmutableMap(entry -> entry.getKey().substring(REQUIRED.length()), Map.Entry::getValue))));
    }

    CatalogTable toEntry(SchemaTableName trinoName, TableRoot root, CatalogTable.Ownership ownership)
    {
        ImmutableMap.Builder<String, String> attributes = ImmutableMap.<String, String>builder()
                .put("kind", kind.name())
                .put("catalog", name.catalog())
                .put("schema", name.schema())
                .put("table", name.table())
                .put("id", id);
        required.forEach((key, value) -> attributes.put(REQUIRED + key, value));
        return new CatalogTable(trinoName, root, ownership, attributes.buildOrThrow());
    }
}
