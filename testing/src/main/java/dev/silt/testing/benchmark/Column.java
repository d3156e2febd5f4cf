package dev.silt.testing.benchmark;

import java.util.OptionalInt;

/** A column of a generated table. */
record Column(String name, Type type)
{
    /** Values are Long, Integer, Double or String; decimals are in hundredths, dates in days and timestamps in microseconds. */
    enum Type
    {
        LONG("long", "int64 %s"),
        INTEGER("integer", "int32 %s"),
        DOUBLE("double", "double %s"),
        DECIMAL("decimal(12,2)", "int64 %s (DECIMAL(12,2))"),
        STRING("string", "binary %s (STRING)"),
        DATE("date", "int32 %s (DATE)"),
        TIMESTAMP("timestamp", "int64 %s (TIMESTAMP(MICROS,true))");

        private final String delta;
        private final String parquet;

        Type(String delta, String parquet)
        {
            this.delta = delta;
            this.parquet = parquet;
        }
    }

    String deltaType()
    {
        return type.delta;
    }

    String parquetField(OptionalInt id)
    {
        return "optional " + type.parquet.formatted(name) + (id.isPresent() ? " = " + id.getAsInt() : "") + ";";
    }
}
