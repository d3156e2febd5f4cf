package dev.silt.split;

import dev.silt.metadata.action.DataFile;

import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * The row groups of one file that start in a range of its bytes.
 *
 * @param liveRows present when the range is the whole file and the file need not be opened
 * @param fileId the file's number in the statement's {@link ReadLog}, when its rows may be deleted
 */
public record FileRange(DataFile file, long start, long length, OptionalLong liveRows, OptionalInt fileId)
{
    public static FileRange whole(DataFile file)
    {
        return new FileRange(file, 0, file.size(), OptionalLong.empty(), OptionalInt.empty());
    }
}
