package dev.silt.plugin.procedure;

public record NoArguments() {}
