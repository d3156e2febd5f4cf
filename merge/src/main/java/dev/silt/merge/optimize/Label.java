package dev.silt.merge.optimize;

import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;

import java.util.Map;
import java.util.Optional;

/**
 * What the log says of a file, beside its content.
 *
 * @param partitionValues as the log spells them, since other engines read a timestamp without an offset in their own time zone
 */
public record Label(Map<String, String> partitionValues, Map<String, String> tags, Optional<String> provider)
{
    static Label of(AddFile file)
    {
        return new Label(file.file().partitionValues(), file.tags(), file.clusteringProvider());
    }

    AddFile applyTo(DataFile file, Optional<String> stats)
    {
        return new AddFile(new DataFile(file.path(), file.size(), file.modificationTime(), partitionValues), false, stats, tags, provider);
    }
}
