package dev.silt.merge.optimize;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.silt.merge.cluster.Curve;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.FieldPath;
import jakarta.annotation.Nullable;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

import static java.util.UUID.randomUUID;

/**
 * An order for rows, and the marks on files that were put in it together, which are called a cube.
 * Those of the Hilbert curve are the marks of Spark's liquid clustering.
 */
public record Clustering(Curve curve, List<Column> columns)
{
    private static final String PROVIDER = "liquid";
    private static final String CUBE_ID = "ZCUBE_ID";
    private static final String CUBE_COLUMNS = "ZCUBE_ZORDER_BY";
    // Under Spark's tags, it would skip these files should the table be clustered by other columns later
    private static final String Z_ORDER_ID = "SILT_ZORDER_ID";
    private static final String Z_ORDER_COLUMNS = "SILT_ZORDER_BY";

    /**
     * The columns' names, as JSON.
     */
    public String names()
    {
        return json(Field::name);
    }

    Label newCube(Map<String, String> partitionValues)
    {
        String id = randomUUID().toString();
        return curve == Curve.HILBERT
                ? new Label(partitionValues, ImmutableMap.of(CUBE_ID, id, CUBE_COLUMNS, names()), Optional.of(PROVIDER))
                : new Label(partitionValues, ImmutableMap.of(Z_ORDER_ID, id, Z_ORDER_COLUMNS, json(Field::physicalName)), Optional.empty());
    }

    /**
     * The file's cube, if it is in this order.
     */
    Optional<String> cubeOf(Label file)
    {
        return curve == Curve.HILBERT
                ? Optional.ofNullable(file.tags().get(CUBE_ID)).filter(_ -> isSame(file.tags().get(CUBE_COLUMNS), Field::name))
                : Optional.ofNullable(file.tags().get(Z_ORDER_ID)).filter(_ -> isSame(file.tags().get(Z_ORDER_COLUMNS), Field::physicalName));
    }

    /**
     * Whether another implementation clustered the file, or it was clustered by other columns. Such files stay as they are unless the user says otherwise.
     */
    boolean isForeign(Label file)
    {
        return curve == Curve.HILBERT && (!file.provider().orElse(PROVIDER).equals(PROVIDER) || (file.tags().get(CUBE_ID) != null && cubeOf(file).isEmpty()));
    }

    /**
     * The marks that a file keeps when its rows are copied in their order. Other tags describe the file itself.
     */
    static Label marksOf(Label file)
    {
        Map<String, String> tags = Maps.filterEntries(file.tags(), tag -> tag.getValue() != null && (tag.getKey().startsWith("ZCUBE_") || tag.getKey().startsWith("SILT_ZORDER_")));
        return new Label(file.partitionValues(), ImmutableMap.copyOf(tags), file.provider());
    }

    private boolean isSame(@Nullable String tag, Function<Field, String> name)
    {
        return json(name).equalsIgnoreCase(tag);
    }

    private String json(Function<Field, String> name)
    {
        return ActionJson.MAPPER.valueToTree(Lists.transform(columns, column -> new FieldPath(Lists.transform(column.fields(), name::apply)).toString())).toString();
    }
}
