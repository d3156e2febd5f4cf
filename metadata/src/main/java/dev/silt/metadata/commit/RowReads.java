package dev.silt.metadata.commit;

import dev.silt.metadata.action.DataFile;
import org.roaringbitmap.RoaringBitmap;

import java.util.Optional;

/**
 * Looks into data files for the rows that a statement's scans select. Any number of threads may ask.
 */
public interface RowReads
{
    /**
     * True when in doubt.
     *
     * @param positions the physical rows to look at; the file's live rows if absent
     */
    boolean selectsAny(DataFile file, Optional<RoaringBitmap> positions);

    /**
     * Whether a scan selects rows by the file that they are in, such as by {@code $path}.
     */
    boolean selectsByFile();
}
