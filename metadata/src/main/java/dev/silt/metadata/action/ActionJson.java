package dev.silt.metadata.action;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.silt.metadata.error.MalformedException;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

/**
 * Actions as newline-delimited JSON.
 */
public final class ActionJson
{
    /**
     * Keeps the digits of numbers, so that what is read can be written back unchanged.
     */
    public static final ObjectMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder().maxStringLength(BoundedTrees.MAX_STRING_LENGTH).build())
                    .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                    .build())
            .addModule(new SimpleModule().addDeserializer(JsonNode.class, new BoundedTrees()))
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    private ActionJson() {}

    public static JsonNode parse(String what, String json)
    {
        try {
            return MAPPER.reader(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).readTree(json);
        }
        catch (JsonProcessingException e) {
            throw new MalformedException("%s is not valid JSON: %s".formatted(what, e.getOriginalMessage()), e);
        }
    }

    /**
     * Passes on actions until the consumer returns false.
     */
    public static void read(InputStream input, Predicate<Action> consumer)
            throws IOException
    {
        try (JsonParser parser = MAPPER.createParser(input)) {
            if (parser.nextToken() == null) {
                throw new MalformedException("it is empty");
            }
            do {
                for (Action action : fromLine(parser)) {
                    if (!consumer.test(action)) {
                        return;
                    }
                }
            }
            while (parser.nextToken() != null);
        }
    }

    /**
     * Empty for a kind of action that we do not know, which the protocol says to ignore.
     */
    public static Optional<Action> fromJson(String key, JsonNode body)
    {
        Function<JsonFields, Action> parser = switch (key) {
            case "add" -> AddFile::fromJson;
            case "remove" -> RemoveFile::fromJson;
            case "cdc" -> ChangeFile::fromJson;
            case "metaData" -> Metadata::fromJson;
            case "protocol" -> Protocol::fromJson;
            case "txn" -> SetTransaction::fromJson;
            case "domainMetadata" -> DomainMetadata::fromJson;
            case "sidecar" -> Sidecar::fromJson;
            case "checkpointMetadata" -> CheckpointMetadata::fromJson;
            // The protocol allows any JSON here
            case "commitInfo" -> body.isObject() ? fields -> new CommitInfo((ObjectNode) fields.node()) : null;
            default -> null;
        };
        return parser == null || body.isNull() ? Optional.empty() : Optional.of(parser.apply(new JsonFields(key, body)));
    }

    public static ObjectNode toLine(Action action)
    {
        return JsonFields.newObject().set(action.key(), action.toJson());
    }

    public static byte[] write(Iterable<? extends Action> actions)
    {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        for (Action action : actions) {
            output.writeBytes(toLine(action).toString().getBytes(UTF_8));
            output.write('\n');
        }
        return output.toByteArray();
    }

    private static List<Action> fromLine(JsonParser parser)
            throws IOException
    {
        int lineNumber = parser.currentTokenLocation().getLineNr();
        try {
            List<Action> actions = new ArrayList<>(1);
            JsonNode line = parser.readValueAsTree();
            new JsonFields("the line", requireNonNullElse(line, NullNode.instance)).node()
                    .forEachEntry((key, body) -> fromJson(key, body).ifPresent(actions::add));
            return actions;
        }
        catch (MalformedException e) {
            throw new MalformedException("line %s: %s".formatted(lineNumber, e.getMessage()), e);
        }
    }
}
