package dev.silt.testing.server;

import com.google.common.collect.Maps;

import java.io.IOException;
import java.io.OutputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;

/** Trino's configuration files, as maps. */
public final class PropertiesFile
{
    private PropertiesFile() {}

    public static Map<String, String> read(Path file)
            throws IOException
    {
        Properties properties = new Properties();
        try (Reader reader = Files.newBufferedReader(file)) {
            properties.load(reader);
        }
        return Maps.fromProperties(properties);
    }

    public static void write(Path file, Map<String, String> values)
            throws IOException
    {
        Properties properties = new Properties();
        properties.putAll(values);
        Files.createDirectories(file.getParent());
        try (OutputStream output = Files.newOutputStream(file)) {
            properties.store(output, null);
        }
    }
}
