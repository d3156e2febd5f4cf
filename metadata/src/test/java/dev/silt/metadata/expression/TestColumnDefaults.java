package dev.silt.metadata.expression;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.silt.metadata.schema.Field;
import org.junit.jupiter.api.Test;

import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;

import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestColumnDefaults
{
    @Test
    void testBothWays()
    {
        assertTranslates("integer", "-5", "-5", "-5");
        assertTranslates("long", "0x1_F", "31", "31");
        assertTranslates("byte", "TINYINT '7'", "7", "7");
        assertTranslates("boolean", "true", "true", "true");
        assertTranslates("date", "null", "NULL", "NULL");
        assertTranslates("string", "'it''s a \\ é'", "'it\\'s a \\\\ é'", "'it''s a \\ é'");
        assertTranslates("binary", "X'0A ff'", "X'0AFF'", "X'0AFF'");
        assertTranslates("decimal(5,2)", "DECIMAL '1.5'", "1.50", "DECIMAL '1.50'");
        assertTranslates("double", "1.5E300", "CAST('1.5E300' AS DOUBLE)", "DOUBLE '1.5E300'");
        assertTranslates("float", "REAL 'NaN'", "CAST('NaN' AS FLOAT)", "REAL 'NaN'");
        assertTranslates("date", "DATE '2024-02-29'", "DATE '2024-02-29'", "DATE '2024-02-29'");
        assertTranslates("timestamp_ntz", "TIMESTAMP '2024-01-01 10:00:00.000001'", "TIMESTAMP_NTZ '2024-01-01 10:00:00.000001'", "TIMESTAMP '2024-01-01 10:00:00.000001'");
        assertTranslates("timestamp", "TIMESTAMP '2024-01-01 10:00'", "TIMESTAMP '2024-01-01 09:00:00Z'", "TIMESTAMP '2024-01-01 09:00:00 UTC'");
        assertTranslates("timestamp", "TIMESTAMP '2024-01-01 10:00 Asia/Tokyo'", "TIMESTAMP '2024-01-01 01:00:00Z'", "TIMESTAMP '2024-01-01 01:00:00 UTC'");
    }

    @Test
    void testValueThatDoesNotFit()
    {
        assertThatThrownBy(() -> ColumnDefaults.toSpark(Field.of("c", "byte"), "300", UTC)).hasMessageEndingWith("300 cannot be cast to TINYINT");
    }

    @Test
    void testExpressions()
    {
        assertThat(ColumnDefaults.describe(Field.of("c", "long"))).isEmpty();
        assertThat(ColumnDefaults.describe(withDefault("long", "6 * 7"))).contains("42");
        Field clock = withDefault("timestamp", "CURRENT_TIMESTAMP()");
        assertThat(ColumnDefaults.describe(clock)).contains("spark_sql('CURRENT_TIMESTAMP()')");
        assertThat(ColumnDefaults.forInsert(clock, Instant.ofEpochSecond(1))).contains("TIMESTAMP '1970-01-01 00:00:01 UTC'");
        assertThat(ColumnDefaults.forInsert(withDefault("string", "concat('a', uuid())"), Instant.EPOCH)).contains("spark_sql('concat(''a'', uuid())')");
    }

    private static void assertTranslates(String kind, String typed, String stored, String shown)
    {
        assertThat(ColumnDefaults.toSpark(Field.of("c", kind), typed, ZoneId.of("Europe/Berlin"))).isEqualTo(stored);
        assertThat(ColumnDefaults.describe(withDefault(kind, stored))).contains(shown);
    }

    private static Field withDefault(String kind, String text)
    {
        return Field.of("c", kind).withMetadata(ColumnDefaults.KEY, Optional.of(TextNode.valueOf(text)));
    }
}
