package dev.silt.plugin.catalog;

import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.storage.TableRoot;
import io.trino.spi.connector.SchemaTableName;

import java.util.Map;

/**
 * A catalog's entry for a table.
 *
 * @param attributes what else the catalog needs to open the table. They travel with the query, so they hold no credential.
 */
public record CatalogTable(SchemaTableName name, TableRoot root, Ownership ownership, Map<String, String> attributes)
{
    /**
     * Stands in for the name of a table that is read by its location.
     */
    public static final SchemaTableName UNNAMED = new SchemaTableName("system", "read_table");

    public CatalogTable(SchemaTableName name, TableRoot root, Ownership ownership)
    {
        this(name, root, ownership, ImmutableMap.of());
    }

    /**
     * What errors call the table.
     */
    public String label()
    {
        return name.equals(UNNAMED) ? root.url() : name.toString();
    }

    public enum Ownership
    {
        /**
         * The files outlive the entry.
         */
        EXTERNAL,
        /**
         * Dropping the table deletes its files.
         */
        MANAGED,
        /**
         * Managed, and with no entry of its own: the table exists for as long as its log does.
         */
        IMPLIED,
    }
}
