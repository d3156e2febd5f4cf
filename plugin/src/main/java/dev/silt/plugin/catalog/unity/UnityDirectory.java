package dev.silt.plugin.catalog.unity;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

import static dev.silt.plugin.catalog.unity.UnityName.escape;
import static java.util.Locale.ENGLISH;

/**
 * Looks names up. Trino's are in lower case, while the open-source server keeps the case that a name was given in and matches by it.
 */
final class UnityDirectory
{
    private final UnityClient client;
    private final String catalog;

    @Inject
    UnityDirectory(UnityClient client, UnityConfig config)
    {
        this.client = client;
        this.catalog = config.getCatalog();
    }

    String catalog()
    {
        return catalog;
    }

    List<String> schemas()
    {
        return client.list("/schemas?catalog_name=" + escape(catalog), "schemas", schema -> Optional.of(name(schema)), "list the schemas of catalog " + catalog);
    }

    String schemaPath(String schema)
    {
        return "/schemas/" + escape(catalog + "." + schema);
    }

    Optional<JsonNode> findSchema(String schema)
    {
        return find(schema, name -> client.find(schemaPath(name), "read schema %s.%s".formatted(catalog, name)).filter(found -> isSpelled(name(found), name)), this::schemas);
    }

    /**
     * The schema's name as the server spells it.
     */
    String requireSchema(String schema)
    {
        return findSchema(schema).map(UnityDirectory::name).orElseThrow(() -> new TrinoException(StandardErrorCode.SCHEMA_NOT_FOUND, "Schema %s not found".formatted(schema)));
    }

    List<String> tables(String schema, Predicate<JsonNode> filter)
    {
        return findSchema(schema).map(found -> tablesOf(name(found), filter)).orElse(ImmutableList.of());
    }

    Optional<JsonNode> findTable(SchemaTableName name)
    {
        Optional<JsonNode> exact = UnityName.isLegal(name.getSchemaName()) && UnityName.isLegal(name.getTableName())
                ? readTable(name.getSchemaName(), name.getTableName())
                : Optional.empty();
        return exact.or(() -> findSchema(name.getSchemaName()).map(UnityDirectory::name)
                .flatMap(schema -> find(name.getTableName(), table -> readTable(schema, table), () -> tablesOf(schema, _ -> true))));
    }

    static String name(JsonNode securable)
    {
        return securable.path("name").asText();
    }

    private List<String> tablesOf(String schema, Predicate<JsonNode> filter)
    {
        return client.list(
                "/tables?catalog_name=%s&schema_name=%s".formatted(escape(catalog), escape(schema)),
                "tables",
                table -> Optional.of(table).filter(filter).map(UnityDirectory::name),
                "list the tables of schema %s.%s".formatted(catalog, schema));
    }

    private Optional<JsonNode> readTable(String schema, String table)
    {
        UnityName name = new UnityName(catalog, schema, table);
        return client.find(name.classicPath(), "read table " + name).filter(found -> isSpelled(name(found), table) && isSpelled(found.path("schema_name").asText(), schema));
    }

    /**
     * As the engine compares names. Any looser match, ours or the server's, would open a table under a name that its access rules do not cover.
     */
    private static boolean isSpelled(String first, String second)
    {
        return first.toLowerCase(ENGLISH).equals(second.toLowerCase(ENGLISH));
    }

    private static Optional<JsonNode> find(String name, Function<String, Optional<JsonNode>> reader, Supplier<List<String>> all)
    {
        if (!UnityName.isLegal(name)) {
            return Optional.empty();
        }
        return reader.apply(name).or(() -> {
            List<String> matches = all.get().stream().filter(candidate -> isSpelled(candidate, name)).toList();
            if (matches.size() > 1) {
                throw new TrinoException(StandardErrorCode.AMBIGUOUS_NAME, "Unity Catalog: %s could mean any of %s, which differ only in letter case".formatted(name, matches));
            }
            return matches.stream().findFirst().flatMap(reader);
        });
    }
}
