package dev.silt.split;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.google.common.collect.Streams;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.DeletionVectorDescriptor;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import io.airlift.json.JsonCodec;
import io.airlift.slice.Slice;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import static io.airlift.slice.Slices.wrappedBuffer;

/**
 * The row id of a MERGE: a file and a physical position in it. The engine copies it for every changed row, so the file part is short.
 *
 * @param rowCount physical
 * @param file present only when the sink has to read the file
 */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
public record MergeRow(int fileId, long rowCount, Optional<DeletionVectorDescriptor> deletionVector, Optional<DataFile> file)
{
    public static final int FILE_FIELD = 0;
    public static final int POSITION_FIELD = 1;
    public static final int ROW_ID_FIELD = 2;

    private static final String NARROW_NAME = "$merge_row";
    private static final JsonCodec<MergeRow> CODEC = JsonCodec.jsonCodec(MergeRow.class);

    /**
     * The column that a scan produces it as.
     *
     * @param withFile whether the sink has to read the files that it deletes from
     * @param rowId the column of stable ids, if an updated row has to keep its own
     */
    public static Column column(boolean withFile, Optional<Column> rowId)
    {
        List<Field> fields = Streams.concat(Stream.of(Field.of("file", "binary"), Field.of("position", "long")), rowId.map(Column::root).stream()).toList();
        return new Column(Field.of(withFile ? "$merge_row_and_file" : NARROW_NAME, Field.STRUCT, fields), Column.Role.MERGE_ROW);
    }

    static Optional<Column> rowIdOf(Column column)
    {
        return column.root().children().stream().skip(ROW_ID_FIELD).findFirst().map(field -> new Column(field, Column.Role.ROW_ID));
    }

    public static MergeRow decode(Slice bytes)
    {
        return CODEC.fromJson(bytes.getInput());
    }

    static Slice encode(Column column, FileRange range, long rowCount)
    {
        Optional<DataFile> file = Optional.of(range.file()).filter(_ -> !column.root().name().equals(NARROW_NAME));
        return wrappedBuffer(CODEC.toJsonBytes(new MergeRow(range.fileId().orElseThrow(), rowCount, range.file().deletionVector(), file)));
    }
}
