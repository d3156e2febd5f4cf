package dev.silt.merge.file;

import com.google.common.escape.Escaper;
import com.google.common.net.PercentEscaper;
import dev.silt.metadata.schema.PartitionFolder;
import dev.silt.metadata.storage.DurableLocalFileSystem;

import java.util.Map;

import static java.util.UUID.randomUUID;

/**
 * Where new data files go. Readers take partition values from the log, so the folders are only for people.
 */
public final class FileNames
{
    private static final String SUFFIX = ".silt.parquet";
    private static final Escaper ESCAPER = new PercentEscaper("-_.", false);
    // Disks allow 255 bytes for a name, and object stores 1,024 for a whole key
    private static final int MAX_PART_LENGTH = 100;
    private static final int MAX_FOLDER_LENGTH = 500;

    private FileNames() {}

    /**
     * Relative to the table, and not yet encoded for the log.
     */
    static String newFile(Map<String, String> partitionValues)
    {
        StringBuilder path = new StringBuilder();
        partitionValues.forEach((name, value) -> {
            if (path.length() < MAX_FOLDER_LENGTH) {
                path.append(escape(name)).append('=').append(value == null ? PartitionFolder.NULL : escape(value)).append('/');
            }
        });
        return path + "part-" + randomUUID() + SUFFIX;
    }

    /**
     * Whether a file is one that Silt writes data to, finished or not.
     */
    public static boolean isDataFile(String name)
    {
        return name.endsWith(SUFFIX) || DurableLocalFileSystem.isTemporary(name);
    }

    private static String escape(String text)
    {
        String escaped = ESCAPER.escape(text);
        return escaped.length() <= MAX_PART_LENGTH ? escaped : escaped.substring(0, MAX_PART_LENGTH).replaceFirst("%.?$", "");
    }
}
