package dev.silt.plugin.catalog;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import jakarta.validation.constraints.AssertTrue;

import java.util.Optional;

public class CatalogConfig
{
    private Optional<Type> type = Optional.empty();
    private Optional<String> warehouse = Optional.empty();

    public enum Type
    {
        FOLDER,
        /**
         * Whichever {@code hive.metastore} names.
         */
        METASTORE,
        UNITY,
    }

    /**
     * The kind that was named or, failing that, the one that the other properties imply.
     */
    public Type type()
    {
        return type.orElse(warehouse.isPresent() ? Type.FOLDER : Type.METASTORE);
    }

    public Optional<Type> getType()
    {
        return type;
    }

    @Config("delta.catalog.type")
    @ConfigDescription("What maps names to tables")
    public CatalogConfig setType(Type type)
    {
        this.type = Optional.ofNullable(type);
        return this;
    }

    public Optional<String> getWarehouse()
    {
        return warehouse;
    }

    @Config("delta.warehouse")
    @ConfigDescription("URL of the folder whose folders are schemas")
    public CatalogConfig setWarehouse(String warehouse)
    {
        this.warehouse = Optional.ofNullable(warehouse);
        return this;
    }

    @AssertTrue(message = "delta.warehouse, the URL of the folder that holds the schemas, must be set for the folder catalog and for no other")
    public boolean isWarehouseValid()
    {
        return warehouse.isPresent() == (type() == Type.FOLDER);
    }
}
