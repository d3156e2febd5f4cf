package dev.silt.plugin.table;

/**
 * A table procedure that a statement runs.
 *
 * @param arguments as JSON, which only the procedure reads
 */
public record ProcedureCall(String name, String arguments) {}
