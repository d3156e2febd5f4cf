package dev.silt.plugin.table;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.plugin.catalog.DeltaCatalog;
import dev.silt.plugin.catalog.NotDeltaTableException;
import io.airlift.log.Logger;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;

import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Answers {@code information_schema} from protocol and metadata alone.
 */
public record TableListings(DeltaCatalog catalog, TransactionTables tables)
{
    private static final Logger log = Logger.get(TableListings.class);

    public Map<SchemaTableName, RelationType> relations(ConnectorSession session, Optional<String> schema)
    {
        Map<SchemaTableName, RelationType> relations = new LinkedHashMap<>();
        schema.map(List::of).orElseGet(() -> catalog.listSchemas(session)).forEach(name -> relations.putAll(catalog.listRelations(session, name)));
        return relations;
    }

    public List<SchemaTableName> viewNames(ConnectorSession session, Optional<String> schema)
    {
        return ImmutableList.copyOf(Maps.filterValues(relations(session, schema), RelationType.VIEW::equals).keySet());
    }

    public Map<SchemaTableName, ConnectorViewDefinition> views(ConnectorSession session, Optional<String> schema)
    {
        return ImmutableMap.copyOf(readEach(viewNames(session, schema), name -> catalog.findView(session, name).map(view -> Map.entry(name, view))));
    }

    public <T> Iterator<T> describe(
            ConnectorSession session,
            Optional<String> schema,
            UnaryOperator<Set<SchemaTableName>> filter,
            BiFunction<SchemaTableName, TableDefinition, T> table,
            BiFunction<SchemaTableName, ConnectorViewDefinition, T> view,
            Function<SchemaTableName, T> redirected)
    {
        Map<SchemaTableName, RelationType> relations = relations(session, schema);
        return readEach(filter.apply(relations.keySet()), name -> {
            try {
                return relations.get(name) == RelationType.VIEW
                        ? catalog.findView(session, name).map(definition -> view.apply(name, definition))
                        : tables.find(session, name).map(handle -> table.apply(name, tables.open(session, handle).definition()));
            }
            catch (NotDeltaTableException _) {
                return catalog.redirect(session, name).map(_ -> redirected.apply(name));
            }
        }).iterator();
    }

    /**
     * Leaves out what cannot be read, so that one table does not hide all others.
     */
    private static <T> List<T> readEach(Collection<SchemaTableName> names, Function<SchemaTableName, Optional<T>> reader)
    {
        return ReadAhead.map(names.iterator(), ReadAhead.REQUESTS, name -> {
            try {
                return reader.apply(name).stream().toList();
            }
            catch (RuntimeException e) {
                log.warn("Leaving %s out of a listing: %s", name, e.getMessage());
                return ImmutableList.<T>of();
            }
        }).flatMap(found -> found).toList();
    }
}
