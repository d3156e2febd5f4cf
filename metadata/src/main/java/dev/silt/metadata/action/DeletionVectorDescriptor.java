package dev.silt.metadata.action;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

import java.util.Optional;
import java.util.OptionalInt;

/**
 * Where a deletion vector is stored. An absent offset is kept absent, since it is part of the vector's identity.
 */
public record DeletionVectorDescriptor(String storageType, String pathOrInlineDv, OptionalInt offset, int sizeInBytes, long cardinality)
{
    public static final String INLINE = "i";
    public static final String RELATIVE = "u";
    public static final String ABSOLUTE = "p";

    public static String uniqueId(Optional<DeletionVectorDescriptor> vector)
    {
        return vector.map(it -> it.storageType + it.pathOrInlineDv + (it.offset.isPresent() ? "@" + it.offset.getAsInt() : "")).orElse("");
    }

    public static DeletionVectorDescriptor fromJson(JsonNode json)
    {
        return fromFields(new JsonFields("deletionVector", json));
    }

    static DeletionVectorDescriptor fromFields(JsonFields fields)
    {
        return new DeletionVectorDescriptor(
                fields.text("storageType"),
                fields.text("pathOrInlineDv"),
                fields.optionalNumber("offset").isPresent() ? OptionalInt.of((int) fields.count("offset", Integer.MAX_VALUE)) : OptionalInt.empty(),
                (int) fields.count("sizeInBytes", Integer.MAX_VALUE),
                fields.count("cardinality", Long.MAX_VALUE));
    }

    ObjectNode toJson()
    {
        ObjectNode json = JsonFields.newObject().put("storageType", storageType).put("pathOrInlineDv", pathOrInlineDv);
        offset.ifPresent(value -> json.put("offset", value));
        return json.put("sizeInBytes", sizeInBytes).put("cardinality", cardinality);
    }
}
