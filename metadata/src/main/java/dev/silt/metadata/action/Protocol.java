package dev.silt.metadata.action;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;

import java.util.Set;

/**
 * The feature lists count only at the versions that have them: reader version 3 and writer version 7.
 */
public record Protocol(int minReaderVersion, int minWriterVersion, Set<String> readerFeatures, Set<String> writerFeatures)
        implements Action
{
    public static final int READER_FEATURES_VERSION = 3;
    public static final int WRITER_FEATURES_VERSION = 7;

    public Protocol(int minReaderVersion, int minWriterVersion)
    {
        this(minReaderVersion, minWriterVersion, ImmutableSet.of(), ImmutableSet.of());
    }

    static Protocol fromJson(JsonFields fields)
    {
        return new Protocol(
                (int) fields.count("minReaderVersion", Integer.MAX_VALUE),
                (int) fields.count("minWriterVersion", Integer.MAX_VALUE),
                ImmutableSet.copyOf(fields.texts("readerFeatures").orElse(ImmutableList.of())),
                ImmutableSet.copyOf(fields.texts("writerFeatures").orElse(ImmutableList.of())));
    }

    @Override
    public String key()
    {
        return "protocol";
    }

    @Override
    public ObjectNode toJson()
    {
        ObjectNode json = JsonFields.newObject().put("minReaderVersion", minReaderVersion).put("minWriterVersion", minWriterVersion);
        if (minReaderVersion >= READER_FEATURES_VERSION) {
            json.set("readerFeatures", JsonFields.toJson(readerFeatures));
        }
        if (minWriterVersion >= WRITER_FEATURES_VERSION) {
            json.set("writerFeatures", JsonFields.toJson(writerFeatures));
        }
        return json;
    }
}
