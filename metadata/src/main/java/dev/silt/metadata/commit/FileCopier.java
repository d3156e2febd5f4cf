package dev.silt.metadata.commit;

import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;
import org.roaringbitmap.RoaringBitmap;

import java.util.List;

/**
 * Deletes rows from a file of a table that has no deletion vectors.
 */
public interface FileCopier
{
    /**
     * Writes the rows at these physical positions to new files, in their order and with their row ids.
     */
    List<AddFile> copy(DataFile file, RoaringBitmap positions);
}
