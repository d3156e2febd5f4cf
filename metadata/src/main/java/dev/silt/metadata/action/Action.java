package dev.silt.metadata.action;

import com.fasterxml.jackson.databind.node.ObjectNode;

/**
 * One line of a commit, or one row of a checkpoint.
 */
public sealed interface Action
        permits AddFile, RemoveFile, ChangeFile, Metadata, Protocol, SetTransaction, DomainMetadata, CommitInfo, Sidecar, CheckpointMetadata
{
    /**
     * The key that the action stands under in JSON, which is also its column in a checkpoint.
     */
    String key();

    ObjectNode toJson();
}
