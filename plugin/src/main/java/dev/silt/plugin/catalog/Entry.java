package dev.silt.plugin.catalog;

import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.RelationType;

import java.util.Optional;

/**
 * A JSON file of the folder catalog. A name whose entry has neither a location nor a view is free, although its folder holds a log.
 *
 * @param location a URL, or a path inside the warehouse
 */
public record Entry(Optional<String> location, boolean managed, Optional<ConnectorViewDefinition> view)
{
    static final Entry FREED = new Entry(Optional.empty(), false, Optional.empty());

    static Entry at(Optional<String> location, boolean managed)
    {
        return new Entry(location, managed, Optional.empty());
    }

    static Entry of(ConnectorViewDefinition view)
    {
        return new Entry(Optional.empty(), false, Optional.of(view));
    }

    Optional<RelationType> relationType()
    {
        return view.map(_ -> RelationType.VIEW).or(() -> location.map(_ -> RelationType.TABLE));
    }
}
