package dev.silt.metadata.feature;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * The columns that give a row's stable id and the version that last changed it.
 * Their physical names are those of the columns that files may materialize them in.
 */
public record RowTracking(Column rowId, Column commitVersion)
{
    public static final String DOMAIN = "delta.rowTracking";
    public static final String HIGH_WATER_MARK = "rowIdHighWaterMark";
    public static final String SUSPENDED = "delta.rowTrackingSuspended";
    public static final String ROW_ID_COLUMN = "delta.rowTracking.materializedRowIdColumnName";
    public static final String COMMIT_VERSION_COLUMN = "delta.rowTracking.materializedRowCommitVersionColumnName";

    /**
     * Empty unless the table enables row tracking.
     */
    public static Optional<RowTracking> of(TableDefinition definition)
    {
        if (!definition.isActive(TableFeature.ROW_TRACKING)) {
            return Optional.empty();
        }
        TableConfiguration configuration = definition.configuration();
        return Optional.of(new RowTracking(
                column("$row_id", configuration.get(ROW_ID_COLUMN), Column.Role.ROW_ID),
                column("$row_commit_version", configuration.get(COMMIT_VERSION_COLUMN), Column.Role.ROW_COMMIT_VERSION)));
    }

    /**
     * Empty unless the table also names the columns that keep both when a row moves to another file.
     */
    public static Optional<RowTracking> preservedBy(TableDefinition definition)
    {
        return of(definition).filter(tracking -> tracking.columns().stream().noneMatch(column -> column.root().physicalName().equals(column.name())));
    }

    public List<Column> columns()
    {
        return ImmutableList.of(rowId, commitVersion);
    }

    private static Column column(String name, Optional<String> physicalName, Column.Role role)
    {
        return new Column(new Field(name, physicalName.orElse(name), OptionalInt.empty(), "long", true, ImmutableList.of(), ImmutableMap.of()), role);
    }
}
