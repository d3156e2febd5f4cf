package dev.silt.merge.file;

import com.google.common.primitives.Ints;
import dev.silt.metadata.feature.TableConfiguration;

import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Spreads a table's files over folders with random names, since object stores limit requests by prefix.
 */
public record RandomFolders(int length)
{
    public static final String PROPERTY = "delta.randomizeFilePrefixes";

    // Letter case would make two names one folder on some disks
    private static final int RADIX = 36;
    private static final int DEFAULT_LENGTH = 2;
    private static final int MAX_LENGTH = 100;

    static Optional<RandomFolders> of(TableConfiguration configuration)
    {
        int length = configuration.get("delta.randomPrefixLength").map(Ints::tryParse).orElse(DEFAULT_LENGTH);
        return Optional.of(new RandomFolders(Math.clamp(length, 1, MAX_LENGTH))).filter(_ -> configuration.flag(PROPERTY, false));
    }

    String next()
    {
        StringBuilder name = new StringBuilder();
        ThreadLocalRandom.current().ints(length, 0, RADIX).forEach(digit -> name.append(Character.forDigit(digit, RADIX)));
        return name + "/";
    }
}
