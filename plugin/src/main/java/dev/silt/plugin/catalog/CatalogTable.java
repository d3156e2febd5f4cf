package dev.silt.plugin.catalog;

import dev.silt.metadata.storage.TableRoot;
import io.trino.spi.connector.SchemaTableName;

/**
 * A catalog's entry for a table.
 */
public record CatalogTable(SchemaTableName name, TableRoot root, Ownership ownership)
{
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
