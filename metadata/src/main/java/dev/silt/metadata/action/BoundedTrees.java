package dev.silt.metadata.action;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.deser.std.JsonNodeDeserializer;
import com.fasterxml.jackson.databind.node.NullNode;

import java.io.IOException;
import java.math.BigDecimal;

/**
 * Reads a JSON value as a tree, up to a size. A tree takes up to a hundred times the memory of its text,
 * and Jackson's own limits are for a whole file, which for a commit may have any size.
 */
final class BoundedTrees
        extends JsonDeserializer<JsonNode>
{
    static final int MAX_VALUES = 500_000;
    static final int MAX_STRING_LENGTH = 64 * 1024 * 1024;
    static final int MAX_CHARACTERS = MAX_STRING_LENGTH + MAX_STRING_LENGTH / 4;

    private final JsonDeserializer<? extends JsonNode> trees = JsonNodeDeserializer.getDeserializer(JsonNode.class);

    @Override
    public JsonNode deserialize(JsonParser parser, DeserializationContext context)
            throws IOException
    {
        return trees.deserialize(new JsonParserDelegate(parser)
        {
            private int values;
            private long characters;

            @Override
            public JsonToken nextToken()
                    throws IOException
            {
                JsonToken token = super.nextToken();
                if (token != null && (token.isScalarValue() || token.isStructStart()) && ++values > MAX_VALUES) {
                    throw pastLimit(MAX_VALUES + " values");
                }
                characters += getTextLength();
                if (characters > MAX_CHARACTERS) {
                    throw pastLimit(MAX_CHARACTERS + " characters");
                }
                return token;
            }

            @Override
            public BigDecimal getDecimalValue()
                    throws IOException
            {
                try {
                    return super.getDecimalValue();
                }
                catch (NumberFormatException e) {
                    throw new JsonParseException(this, "a number is out of range", e);
                }
            }

            private StreamConstraintsException pastLimit(String limit)
            {
                return new StreamConstraintsException("it has more than the limit of " + limit, currentLocation());
            }
        }, context);
    }

    @Override
    public JsonNode getNullValue(DeserializationContext context)
    {
        return NullNode.getInstance();
    }
}
