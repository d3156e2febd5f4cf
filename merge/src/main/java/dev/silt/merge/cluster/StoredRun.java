package dev.silt.merge.cluster;

import dev.silt.split.FilePages;
import io.trino.spi.Page;
import io.trino.spi.connector.SourcePage;
import jakarta.annotation.Nullable;

import java.util.function.Supplier;

import static java.util.Objects.requireNonNullElseGet;

/**
 * The rows of a sorted file, which is opened for the first of them.
 */
final class StoredRun
        implements RowCursor
{
    private final Supplier<FilePages> opener;
    @Nullable
    private FilePages pages;
    private Page page = new Page(0);
    private int position;

    StoredRun(Supplier<FilePages> opener)
    {
        this.opener = opener;
    }

    @Override
    public boolean advance()
    {
        position++;
        while (position >= page.getPositionCount()) {
            pages = requireNonNullElseGet(pages, opener);
            SourcePage next = pages.next();
            if (next == null) {
                return false;
            }
            page = next.getPage();
            position = 0;
        }
        return true;
    }

    @Override
    public Page page()
    {
        return page;
    }

    @Override
    public int position()
    {
        return position;
    }

    @Override
    public void close()
    {
        if (pages != null) {
            pages.close();
        }
    }
}
