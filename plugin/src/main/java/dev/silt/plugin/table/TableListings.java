package dev.silt.plugin.table;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.plugin.catalog.DeltaCatalog;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/**
 * Answers {@code information_schema} from protocol and metadata alone.
 */
public record TableListings(DeltaCatalog catalog, TransactionTables tables)
{
    private static final Logger log = Logger.get(TableListings.class);

    public List<SchemaTableName> names(ConnectorSession session, Optional<String> schema)
    {
        return schema.map(List::of).orElseGet(() -> catalog.listSchemas(session)).stream().flatMap(name -> catalog.listTables(session, name).stream()).toList();
    }

    /**
     * Leaves out tables that cannot be read, so that one does not hide all others.
     */
    public <T> Iterator<T> describe(ConnectorSession session, Optional<String> schema, UnaryOperator<Set<SchemaTableName>> filter, BiFunction<SchemaTableName, TableDefinition, T> description)
    {
        return ReadAhead.map(filter.apply(ImmutableSet.copyOf(names(session, schema))).iterator(), ReadAhead.REQUESTS, name -> {
            try {
                return tables.find(session, name).map(handle -> description.apply(name, tables.open(session, handle).definition())).stream().toList();
            }
            catch (TrinoException e) {
                log.warn("Leaving %s out of a listing: %s", name, e.getMessage());
                return ImmutableList.<T>of();
            }
        }).flatMap(found -> found).toList().iterator();
    }
}
