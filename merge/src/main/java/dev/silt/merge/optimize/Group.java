package dev.silt.merge.optimize;

import java.util.List;

/**
 * Files of one partition that are rewritten together.
 *
 * @param label for the new files
 * @param clustered whether their rows are put in the goal's order; if not, they keep theirs
 */
record Group(List<Candidate> files, Label label, boolean clustered) {}
