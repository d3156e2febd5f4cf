package dev.silt.metadata.schema;

import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Int128;

import java.math.BigDecimal;
import java.math.RoundingMode;

/**
 * Trino's two native forms of a decimal.
 */
public final class DecimalValues
{
    // Far more than a decimal or a printed double has, and far less than what would take long to rescale
    private static final int MAX_SCALE = 400;

    private DecimalValues() {}

    public static BigDecimal toBigDecimal(DecimalType type, Object value)
    {
        return value instanceof Int128 wide ? new BigDecimal(wide.toBigInteger(), type.getScale()) : BigDecimal.valueOf((long) value, type.getScale());
    }

    /**
     * Rounds to the scale of the type.
     *
     * @throws ArithmeticException if the value does not fit
     */
    public static Object toNative(DecimalType type, BigDecimal value, RoundingMode rounding)
    {
        BigDecimal scaled = value.setScale(type.getScale(), rounding);
        if (scaled.precision() > type.getPrecision()) {
            throw new ArithmeticException("%s does not fit %s".formatted(value, type));
        }
        return type.isShort() ? (Object) scaled.unscaledValue().longValueExact() : Int128.valueOf(scaled.unscaledValue());
    }

    public static BigDecimal parse(String text)
    {
        if (text.length() <= MAX_SCALE) {
            BigDecimal value = new BigDecimal(text);
            if (value.scale() <= MAX_SCALE && value.scale() >= -MAX_SCALE) {
                return value;
            }
        }
        throw new NumberFormatException("Out of range for a decimal");
    }
}
