package dev.silt.metadata.evolution;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.silt.metadata.action.DomainMetadata;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.feature.IdentityColumn;
import dev.silt.metadata.feature.Protocols;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.schema.ColumnIds;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.TrinoException;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * What a table is like when it goes back to an earlier version: as it was then, but for what must never go back.
 */
public record RestoredDefinition(TableStore store, Snapshot current, Snapshot target)
{
    public TableDefinition define()
    {
        TableDefinition then = target.definition();
        Metadata metadata = withLatestMarks(then);
        Metadata restored = new Metadata(
                current.definition().metadata().id(),
                metadata.description(),
                metadata.schemaString(),
                metadata.partitionColumns(),
                configuration(),
                metadata.otherFields());
        TableDefinition definition = TableDefinition.of(store, protocol(), restored);
        if (definition.schema().mapping() != then.schema().mapping()) {
            throw refusal("its column mapping would mean something else under today's protocol");
        }
        if (TableFeature.CLUSTERING.isSupportedBy(definition.protocol()) && !restored.partitionColumns().isEmpty()) {
            throw refusal("it was partitioned, which a table that has been clustered cannot be");
        }
        definition.checkWritable(store);
        return definition;
    }

    /**
     * The clustering columns go back. Other domains are their writers' state, and stay.
     */
    public Optional<DomainMetadata> clustering()
    {
        Optional<DomainMetadata> now = ClusteringColumns.domain(store, current);
        return ClusteringColumns.domain(store, target)
                .or(() -> now.map(domain -> new DomainMetadata(domain.domain(), "{\"clusteringColumns\":[]}", false)))
                .filter(domain -> !now.equals(Optional.of(domain)));
    }

    /**
     * Whether more than rows would change.
     */
    public boolean altersTable()
    {
        return store.checked(() -> {
            Metadata now = current.definition().metadata();
            TableDefinition restored = define();
            return clustering().isPresent()
                    || !restored.schema().equals(current.schema())
                    || !restored.metadata().configuration().equals(now.configuration())
                    || !restored.metadata().description().equals(now.description());
        });
    }

    public TrinoException refusal(String reason)
    {
        return store.error(NOT_SUPPORTED, "cannot restore version %s: %s; copy its rows with FOR VERSION AS OF".formatted(target.version(), reason));
    }

    // A feature that was dropped since comes back only if that version used it
    private Protocol protocol()
    {
        TableDefinition then = target.definition();
        Protocol now = current.definition().protocol();
        then.checkWritable(store);
        if (then.isActive(TableFeature.ROW_TRACKING) && !TableFeature.ROW_TRACKING.isSupportedBy(now)) {
            throw refusal("row tracking was dropped since, so its row ids might be given out again");
        }
        Set<TableFeature> used = Sets.filter(Protocols.supported(then.protocol()), feature -> switch (feature) {
            case IN_COMMIT_TIMESTAMP -> false;
            case DELETION_VECTORS, TYPE_WIDENING, VARIANT_SHREDDING, CLUSTERING, COLLATIONS -> true;
            default -> then.isActive(feature);
        });
        return Protocols.supporting(now, used);
    }

    private Map<String, String> configuration()
    {
        Map<String, String> then = target.definition().metadata().configuration();
        Set<String> required = store.owner().map(owner -> owner.requiredProperties().keySet()).orElse(ImmutableSet.of());
        // The old files hold their row ids under the old names
        Predicate<String> stays = key -> (PropertyRules.outlivesReplace(key) || required.contains(key)) && !(RowTrackingSetup.COLUMN_PREFIXES.containsKey(key) && then.containsKey(key));
        Map<String, String> restored = new LinkedHashMap<>(Maps.filterKeys(then, key -> !stays.test(key)));
        restored.putAll(Maps.filterKeys(current.definition().metadata().configuration(), stays::test));
        int maxId = Math.max(maxId(current), maxId(target));
        if (maxId > 0) {
            restored.put(ColumnIds.MAX_ID_PROPERTY, Integer.toString(maxId));
        }
        return restored;
    }

    // A value that was generated once is never generated again
    private Metadata withLatestMarks(TableDefinition then)
    {
        Map<String, Long> marks = new HashMap<>();
        for (IdentityColumn old : IdentityColumn.of(then)) {
            for (IdentityColumn now : IdentityColumn.of(current.definition())) {
                if (physicalName(current, now).equalsIgnoreCase(physicalName(target, old))) {
                    now.highWaterMark().ifPresent(mark -> marks.put(old.name(), old.later(old.highWaterMark().orElse(mark), mark)));
                }
            }
        }
        return marks.isEmpty() ? then.metadata() : IdentityColumn.withHighWaterMarks(then, marks);
    }

    private static String physicalName(Snapshot snapshot, IdentityColumn column)
    {
        return snapshot.schema().fields().get(column.channel()).physicalName();
    }

    private static int maxId(Snapshot snapshot)
    {
        return ColumnIds.after(snapshot.definition().metadata(), snapshot.schema()).maxId();
    }
}
