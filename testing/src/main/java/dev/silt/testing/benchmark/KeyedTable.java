package dev.silt.testing.benchmark;

import com.google.common.collect.ImmutableList;
import dev.silt.testing.benchmark.TableContent.Trait;

import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Keys from zero, in order, cut into equal files. */
record KeyedTable(RowShape shape, int files, int rowsPerFile, int appendedFiles, List<Trait> traits)
        implements TableContent
{
    private static final int PROBED_FILES = 64;

    KeyedTable(RowShape shape, int files, int rowsPerFile, Trait... traits)
    {
        this(shape, files, rowsPerFile, 0, ImmutableList.copyOf(traits));
    }

    KeyedTable withAppendedFiles(int count)
    {
        return new KeyedTable(shape, files, rowsPerFile, count, traits);
    }

    @Override
    public List<Column> columns()
    {
        return shape.columns();
    }

    @Override
    public Stream<List<Object>> rows(int file)
    {
        return LongStream.range((long) file * rowsPerFile, (file + 1L) * rowsPerFile).mapToObj(shape::row);
    }

    @Override
    public boolean has(Trait trait)
    {
        return traits.contains(trait);
    }

    /** Tables with a checkpoint serve lookups, so they store only the files that hold a probe key. */
    @Override
    public boolean isStored(int file)
    {
        return !has(Trait.CHECKPOINT) || file % probeStride() == 0;
    }

    long rowCount()
    {
        return (long) files * rowsPerFile;
    }

    /** A key in a stored file, starting from the middle of the table. Each index has its own, until those files run out of rows. */
    long probeKey(int index)
    {
        int probed = Math.min(files, PROBED_FILES);
        long file = (long) ((index + probed / 2) % probed) * probeStride();
        return file * rowsPerFile + (index / probed) % rowsPerFile;
    }

    private int probeStride()
    {
        return Math.max(1, files / PROBED_FILES);
    }
}
