package dev.silt.metadata.feature;

import com.google.common.collect.ImmutableSet;
import dev.silt.metadata.action.Protocol;

import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Chooses the lowest protocol that supports a set of features.
 */
public final class Protocols
{
    public static final Protocol DEFAULT = new Protocol(1, 2);

    private Protocols() {}

    /**
     * The same protocol if it supports them already. It is never lowered.
     */
    public static Protocol supporting(Protocol current, Set<TableFeature> features)
    {
        List<TableFeature> missing = features.stream().filter(feature -> !feature.isSupportedBy(current)).toList();
        if (missing.isEmpty()) {
            return current;
        }
        int readerVersion = Math.max(current.minReaderVersion(), missing.stream().mapToInt(TableFeature::readerVersion).max().orElseThrow());
        int writerVersion = Math.max(current.minWriterVersion(), missing.stream().mapToInt(TableFeature::writerVersion).max().orElseThrow());
        if (writerVersion < Protocol.WRITER_FEATURES_VERSION) {
            return new Protocol(readerVersion, writerVersion);
        }

        Set<String> writerFeatures = new LinkedHashSet<>(current.writerFeatures());
        if (current.minWriterVersion() < Protocol.WRITER_FEATURES_VERSION) {
            // History may have used any feature that the old version implied
            Arrays.stream(TableFeature.values()).filter(feature -> feature.isSupportedBy(current)).forEach(feature -> writerFeatures.add(feature.featureName()));
        }
        missing.forEach(feature -> writerFeatures.add(feature.featureName()));

        Set<String> readerFeatures = new LinkedHashSet<>(current.readerFeatures());
        if (readerVersion == Protocol.READER_FEATURES_VERSION) {
            writerFeatures.stream()
                    .filter(name -> TableFeature.named(name).filter(feature -> feature.scope() == TableFeature.Scope.READERS).isPresent())
                    .forEach(readerFeatures::add);
        }
        return new Protocol(readerVersion, writerVersion, ImmutableSet.copyOf(readerFeatures), ImmutableSet.copyOf(writerFeatures));
    }
}
