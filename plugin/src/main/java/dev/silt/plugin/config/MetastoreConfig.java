package dev.silt.plugin.config;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;

import java.util.Optional;

/**
 * What Silt adds to the properties of Trino's metastore clients.
 */
public class MetastoreConfig
{
    static final String CONDITIONAL_WRITES = "delta.s3.transaction-log-conditional-writes.enabled";

    private Optional<String> hiveCatalog = Optional.empty();
    private boolean hideOtherTables;
    private boolean uniqueTableLocation = true;
    private boolean deleteSchemaLocationsFallback;
    private boolean conditionalWrites = true;
    private boolean nonConcurrentWrites;

    public Optional<String> getHiveCatalog()
    {
        return hiveCatalog;
    }

    @Config("delta.hive-catalog-name")
    @ConfigDescription("Catalog that serves the metastore's tables that are not Delta tables")
    public MetastoreConfig setHiveCatalog(String hiveCatalog)
    {
        this.hiveCatalog = Optional.ofNullable(hiveCatalog);
        return this;
    }

    public boolean isHideOtherTables()
    {
        return hideOtherTables;
    }

    @Config("delta.hide-non-delta-lake-tables")
    @ConfigDescription("List only Delta tables and Trino's views")
    public MetastoreConfig setHideOtherTables(boolean hideOtherTables)
    {
        this.hideOtherTables = hideOtherTables;
        return this;
    }

    public boolean isUniqueTableLocation()
    {
        return uniqueTableLocation;
    }

    @Config("delta.unique-table-location")
    @ConfigDescription("End the name of a managed table's folder with a random suffix")
    public MetastoreConfig setUniqueTableLocation(boolean uniqueTableLocation)
    {
        this.uniqueTableLocation = uniqueTableLocation;
        return this;
    }

    public boolean isDeleteSchemaLocationsFallback()
    {
        return deleteSchemaLocationsFallback;
    }

    @Config("delta.delete-schema-locations-fallback")
    @ConfigDescription("Have the metastore delete a dropped schema's folder when Silt cannot tell whether it is empty")
    public MetastoreConfig setDeleteSchemaLocationsFallback(boolean deleteSchemaLocationsFallback)
    {
        this.deleteSchemaLocationsFallback = deleteSchemaLocationsFallback;
        return this;
    }

    public boolean isConditionalWrites()
    {
        return conditionalWrites;
    }

    @Config(CONDITIONAL_WRITES)
    @ConfigDescription("Commit to S3 by conditional puts, and not by lock files, which only Trino heeds")
    public MetastoreConfig setConditionalWrites(boolean conditionalWrites)
    {
        this.conditionalWrites = conditionalWrites;
        return this;
    }

    public boolean isNonConcurrentWrites()
    {
        return nonConcurrentWrites;
    }

    @Config("delta.enable-non-concurrent-writes")
    @ConfigDescription("Commit by lock files, which only Trino heeds, to a file system that cannot create a file atomically")
    public MetastoreConfig setNonConcurrentWrites(boolean nonConcurrentWrites)
    {
        this.nonConcurrentWrites = nonConcurrentWrites;
        return this;
    }
}
