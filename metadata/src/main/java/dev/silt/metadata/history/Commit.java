package dev.silt.metadata.history;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.CommitInfo;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.log.CommitReader;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.TableStore;

import java.io.IOException;
import java.io.InputStream;
import java.util.Iterator;
import java.util.Optional;

/**
 * One commit's file, which can be gone through any number of times. A small one is fetched once and a large one is streamed.
 * Unlike {@link CommitReader}, which serves replay, it is read at the caller's pace and keeps the actions that we do not know.
 */
public final class Commit
{
    private final TableStore store;
    private final LogFile file;
    private final Optional<byte[]> content;

    /**
     * An action as its writer spelled it, whether we know its kind or not.
     *
     * @param position among the commit's actions, from 0
     */
    public record Entry(long version, long position, String kind, JsonNode body) {}

    private Commit(TableStore store, LogFile file, Optional<byte[]> content)
    {
        this.store = store;
        this.file = file;
        this.content = content;
    }

    static Commit fetch(TableStore store, LogFile file)
    {
        Commit streamed = new Commit(store, file, Optional.empty());
        if (!file.isSmall()) {
            return streamed;
        }
        return streamed.reading(() -> {
            try (InputStream input = file.open(store).newStream()) {
                return new Commit(store, file, Optional.of(input.readAllBytes()));
            }
        });
    }

    public long version()
    {
        return file.version();
    }

    public long length()
    {
        return file.length();
    }

    /**
     * Reads no further than to the first {@code commitInfo}.
     */
    public Optional<CommitInfo> info()
    {
        try (CloseableIterator<CommitInfo> found = actions(CommitInfo.class)) {
            return found.hasNext() ? Optional.of(found.next()) : Optional.empty();
        }
    }

    public <T extends Action> CloseableIterator<T> actions(Class<T> kind)
    {
        return entries().map(entry -> reading(() -> ActionJson.fromJson(entry.kind(), entry.body())))
                .pipe(actions -> Iterators.filter(Iterators.transform(actions, action -> action.orElse(null)), kind));
    }

    public CloseableIterator<Entry> entries()
    {
        JsonParser parser = reading(() -> content.isPresent() ? ActionJson.MAPPER.createParser(content.get()) : ActionJson.MAPPER.createParser(file.open(store).newStream()));
        Iterator<Entry> entries = new AbstractIterator<>()
        {
            private long position;

            @Override
            protected Entry computeNext()
            {
                Optional<Entry> entry = reading(() -> readEntry(parser, position++));
                return entry.isPresent() ? entry.get() : endOfData();
            }
        };
        return CloseableIterator.of(entries, () -> reading(() -> {
            parser.close();
            return null;
        }));
    }

    private Optional<Entry> readEntry(JsonParser parser, long position)
            throws IOException
    {
        for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
            if (token == JsonToken.FIELD_NAME) {
                String kind = parser.currentName();
                // Some writers spell out every other kind of action as null
                if (parser.nextToken() != JsonToken.VALUE_NULL) {
                    return Optional.of(new Entry(version(), position, kind, parser.readValueAsTree()));
                }
            }
            else if (token != JsonToken.START_OBJECT && token != JsonToken.END_OBJECT) {
                throw new MalformedException("line %s is not a JSON object".formatted(parser.currentTokenLocation().getLineNr()));
            }
        }
        if (position == 0) {
            throw new MalformedException("it is empty");
        }
        return Optional.empty();
    }

    private <T> T reading(Read<T> read)
    {
        try {
            return read.run();
        }
        catch (IOException | MalformedException e) {
            throw file.readError(store, e);
        }
    }

    private interface Read<T>
    {
        T run()
                throws IOException;
    }
}
