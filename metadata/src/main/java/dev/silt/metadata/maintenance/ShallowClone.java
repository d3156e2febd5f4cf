package dev.silt.metadata.maintenance;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.DeletionVectorDescriptor;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.commit.CheckedTotals;
import dev.silt.metadata.commit.Operation;
import dev.silt.metadata.commit.Transaction;
import dev.silt.metadata.deletion.DeletionVectors;
import dev.silt.metadata.evolution.PropertyRules;
import dev.silt.metadata.evolution.RowTrackingSetup;
import dev.silt.metadata.feature.IndexedColumns;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.log.VersionChecksum.Totals;
import dev.silt.metadata.schema.ColumnIds;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.Location;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

import static com.google.common.base.Strings.emptyToNull;
import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * Creates a table that names another's files by their URLs. Nothing deletes outside a table's folder, so the clone cannot harm them.
 */
public record ShallowClone(MaintainedTable target, TableStore source, Snapshot snapshot)
{
    // They tie a table to its own history, or to metadata of other formats in its own folder
    private static final Pattern NOT_COPIED = Pattern.compile("delta\\.(universalFormat\\.|compatibility\\.symlink).*", Pattern.CASE_INSENSITIVE);

    public void create()
    {
        TableStore store = target.store();
        source.checkMaintenanceAllowed("CLONE");
        store.checkMaintenanceAllowed("CLONE");
        store.checked(() -> {
            TableDefinition definition = TableDefinition.of(store, snapshot.definition().protocol(), metadata());
            definition.checkWritable(source);
            List<AddFile> files = new ArrayList<>();
            Totals totals = CheckedTotals.of(source, snapshot, group -> group.addFiles().forEach(add -> files.add(absolute(add))));
            new FileChecks(store).locate(files).checkSound(source, "cannot clone version %s, which a vacuum may have removed".formatted(snapshot.version()));

            ImmutableList.Builder<Action> actions = ImmutableList.<Action>builder().add(definition.protocol(), definition.metadata());
            Optional.ofNullable(snapshot.state(source).domains().get(IndexedColumns.CLUSTERING_DOMAIN)).ifPresent(actions::add);
            actions.addAll(RowTrackingSetup.withRowCounts(store, definition, files));
            Operation operation = target.operation("CLONE")
                    .withParameter("source", source.name())
                    .withParameter("sourceVersion", Long.toString(snapshot.version()))
                    .withParameter("isShallow", "true")
                    .withMetrics(ImmutableMap.of("sourceNumOfFiles", totals.files(), "sourceTableSize", totals.bytes(), "numCopiedFiles", 0L, "copiedFilesSize", 0L));
            return target.commit(new Transaction(Optional.empty(), operation, ImmutableList.of(), actions.build()));
        });
    }

    private Metadata metadata()
    {
        Metadata original = snapshot.definition().metadata();
        Map<String, String> configuration = new LinkedHashMap<>(Maps.filterKeys(original.configuration(), key -> !NOT_COPIED.matcher(key).matches()
                && (!PropertyRules.isMaintained(key) || key.equalsIgnoreCase(ColumnIds.MAX_ID_PROPERTY))));
        if (TableFeature.ROW_TRACKING.isSupportedBy(snapshot.definition().protocol())) {
            // The clone numbers its rows anew, so it must not see the ids that the files hold
            configuration.putAll(RowTrackingSetup.newColumnNames());
        }
        return Metadata.create(original.schemaString(), original.partitionColumns(), configuration).withDescription(original.description());
    }

    private AddFile absolute(AddFile add)
    {
        DataFile file = add.file();
        Optional<DeletionVectorDescriptor> vector = file.deletionVector().map(old -> DeletionVectors.location(source, old)
                .map(location -> new DeletionVectorDescriptor(DeletionVectorDescriptor.ABSOLUTE, uri(location), old.offset(), old.sizeInBytes(), old.cardinality()))
                .orElse(old));
        DataFile copy = new DataFile(uri(source.resolve(file.path())), file.size(), file.modificationTime(), file.partitionValues()).withDeletionVector(vector);
        return new AddFile(copy, true, add.stats(), add.tags(), add.clusteringProvider());
    }

    private String uri(Location location)
    {
        String url = location.toString();
        if (url.startsWith(target.store().root().location().toString())) {
            throw target.store().error(NOT_SUPPORTED, "its folder holds the file %s of %s, which dropping it would delete; choose another name".formatted(url, source.name()));
        }
        String authority = url.substring(url.indexOf("://") + 3, url.length() - location.path().length() - 1);
        try {
            // Exactly as Hadoop spells it, since Spark compares these as text when it deletes rows
            return new URI(location.scheme().orElseThrow(), emptyToNull(authority), "/" + location.path(), null, null).toString();
        }
        catch (URISyntaxException e) {
            throw source.error(DELTA_LAKE_INVALID_TABLE, "file %s has no valid URI".formatted(url), e);
        }
    }
}
