package dev.silt.metadata.feature;

import com.google.common.collect.ImmutableSet;
import dev.silt.metadata.action.Protocol;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * Chooses the lowest protocol that supports a set of features. A protocol is never lowered.
 */
public final class Protocols
{
    public static final Protocol DEFAULT = new Protocol(1, 2);

    private Protocols() {}

    /**
     * The same protocol if it supports them already.
     */
    public static Protocol supporting(Protocol current, Set<TableFeature> features)
    {
        Set<TableFeature> missing = EnumSet.noneOf(TableFeature.class);
        features.forEach(feature -> missing.addAll(feature.withRequirements()));
        missing.removeAll(supported(current));
        if (missing.isEmpty()) {
            return current;
        }
        return raise(current, missing.stream().mapToInt(TableFeature::readerVersion).max().orElseThrow(), missing.stream().mapToInt(TableFeature::writerVersion).max().orElseThrow(), missing);
    }

    public static Protocol atLeast(Protocol current, int readerVersion, int writerVersion)
    {
        return switch (readerVersion) {
            case 1 -> raise(current, 1, writerVersion, ImmutableSet.of());
            // Version 2 means column mapping, which writers must know too
            case 2 -> atLeast(current.minReaderVersion() < 2 ? supporting(current, ImmutableSet.of(TableFeature.COLUMN_MAPPING)) : current, 1, writerVersion);
            default -> raise(current, readerVersion, Protocol.WRITER_FEATURES_VERSION, ImmutableSet.of());
        };
    }

    /**
     * The features that a protocol binds both readers and writers to, as far as they concern each.
     */
    public static Set<TableFeature> supported(Protocol protocol)
    {
        return Arrays.stream(TableFeature.values())
                .filter(feature -> feature.isSupportedBy(protocol) && feature.readerVersion() <= protocol.minReaderVersion())
                .collect(toImmutableSet());
    }

    private static Protocol raise(Protocol current, int minReaderVersion, int minWriterVersion, Set<TableFeature> added)
    {
        int readerVersion = Math.max(current.minReaderVersion(), minReaderVersion);
        int writerVersion = Math.max(current.minWriterVersion(), minWriterVersion);
        if (writerVersion < Protocol.WRITER_FEATURES_VERSION) {
            return new Protocol(readerVersion, writerVersion);
        }
        Set<String> writerFeatures = new LinkedHashSet<>(current.writerFeatures());
        if (current.minWriterVersion() < Protocol.WRITER_FEATURES_VERSION) {
            // History may have used any feature that the old version implied
            supported(current).forEach(feature -> writerFeatures.add(feature.featureName()));
        }
        added.forEach(feature -> writerFeatures.add(feature.featureName()));
        Set<String> readerFeatures = new LinkedHashSet<>(current.readerFeatures());
        if (readerVersion == Protocol.READER_FEATURES_VERSION) {
            writerFeatures.stream()
                    .filter(name -> TableFeature.named(name).filter(feature -> feature.scope() == TableFeature.Scope.READERS).isPresent())
                    .forEach(readerFeatures::add);
        }
        return new Protocol(readerVersion, writerVersion, ImmutableSet.copyOf(readerFeatures), ImmutableSet.copyOf(writerFeatures));
    }
}
