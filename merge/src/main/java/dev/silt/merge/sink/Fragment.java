package dev.silt.merge.sink;

import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.DeletionVectorDescriptor;
import io.airlift.json.JsonCodec;
import io.airlift.slice.Slice;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.airlift.slice.Slices.wrappedBuffer;

/**
 * What one sink tells the coordinator.
 *
 * @param actions those for the files that it wrote, as in a commit
 * @param createdFiles all that must be deleted if the commit fails
 * @param rows how many rows of each kind it saw
 * @param fromDelete whether its rows showed the statement to be a DELETE
 */
public record Fragment(String actions, List<FileDeletion> deletions, List<String> createdFiles, RowChanges rows, boolean fromDelete, Optional<Identities> identities)
{
    private static final JsonCodec<Fragment> CODEC = JsonCodec.jsonCodec(Fragment.class);

    /**
     * Rows deleted from one file.
     *
     * @param rowCount the file's physical rows
     * @param vector all of the file's deleted rows; absent when the file is removed, being empty or rewritten
     */
    public record FileDeletion(int fileId, long rowCount, Optional<DeletionVectorDescriptor> vector) {}

    /**
     * The identity values that a sink generated from an {@link IdentityLane}.
     *
     * @param lastValues by column name
     */
    public record Identities(int lane, String laneId, Map<String, Long> lastValues) {}

    /**
     * Row counts for the history.
     *
     * @param copied unchanged rows of rewritten files
     */
    public record RowChanges(long inserted, long updated, long deleted, long copied)
    {
        public static final RowChanges NONE = new RowChanges(0, 0, 0, 0);

        public RowChanges plus(RowChanges other)
        {
            return new RowChanges(inserted + other.inserted, updated + other.updated, deleted + other.deleted, copied + other.copied);
        }
    }

    public static Fragment decode(Slice bytes)
    {
        return CODEC.fromJson(bytes.getInput());
    }

    Slice encode()
    {
        return wrappedBuffer(CODEC.toJsonBytes(this));
    }

    public List<Action> parseActions()
    {
        return actions.lines().flatMap(line -> ActionJson.parse("fragment", line).propertyStream())
                .flatMap(entry -> ActionJson.fromJson(entry.getKey(), entry.getValue()).stream())
                .collect(toImmutableList());
    }
}
