package dev.silt.merge.optimize;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.merge.cluster.Curve;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

import static java.util.Comparator.comparingLong;

/**
 * Chooses the files to rewrite. Applied to its own result, it chooses none.
 */
final class Planner
{
    // So that a task and its report stay small
    static final int MAX_FILES_PER_BIN = 10_000;

    // Spark's defaults: it leaves a cube of the first size alone, and makes none above the second
    private static final long FINISHED_CUBE_BYTES = 100L << 30;
    private static final long MAX_CUBE_BYTES = 150L << 30;

    private final Goal goal;
    private final List<Group> groups = new ArrayList<>();

    private Planner(Goal goal)
    {
        this.goal = goal;
    }

    /**
     * @param files those of one partition
     */
    static List<Group> plan(Goal goal, List<Candidate> files)
    {
        Planner planner = new Planner(goal);
        // Rows that arrived together tend to be asked for together
        List<Candidate> ordered = files.stream().sorted(comparingLong(file -> file.file().modificationTime())).toList();
        goal.clustering().ifPresentOrElse(clustering -> planner.cluster(clustering, ordered), () -> planner.compact(ordered));
        return planner.groups;
    }

    private void compact(List<Candidate> files)
    {
        Map<Boolean, List<Candidate>> bySize = files.stream().collect(Collectors.partitioningBy(file -> goal.isSmall(goal.mustRewrite(file) ? file.liveBytes() : file.file().size())));
        purge(bySize.get(false));
        for (List<Candidate> bin : bins(bySize.get(true), goal.targetFileBytes(), MAX_FILES_PER_BIN)) {
            if (bin.size() == 1) {
                purge(bin);
            }
            else {
                groups.add(new Group(bin, new Label(bin.getFirst().label().partitionValues(), ImmutableMap.of(), Optional.empty()), false));
            }
        }
    }

    private void purge(List<Candidate> files)
    {
        files.stream().filter(goal::mustRewrite).forEach(file -> groups.add(new Group(ImmutableList.of(file), Clustering.marksOf(file.label()), false)));
    }

    private void cluster(Clustering clustering, List<Candidate> files)
    {
        List<Candidate> chosen = new ArrayList<>();
        Map<String, List<Candidate>> byCube = new LinkedHashMap<>();
        for (Candidate file : files) {
            if (!goal.full() && clustering.isForeign(file.label())) {
                purge(ImmutableList.of(file));
            }
            else {
                clustering.cubeOf(file.label()).filter(_ -> !goal.full()).map(id -> byCube.computeIfAbsent(id, _ -> new ArrayList<>())).orElse(chosen).add(file);
            }
        }
        List<List<Candidate>> cubes = byCube.values().stream().sorted(comparingLong(Candidate::liveBytes)).toList();
        int absorbed = clustering.curve() == Curve.HILBERT ? cubesToAbsorb(Candidate.liveBytes(chosen), cubes) : cubes.size();
        if (chosen.isEmpty() && absorbed == 1) {
            absorbed = 0;
        }
        cubes.subList(0, absorbed).forEach(chosen::addAll);
        cubes.subList(absorbed, cubes.size()).forEach(this::purge);
        for (List<Candidate> cube : bins(chosen, clustering.curve() == Curve.HILBERT ? MAX_CUBE_BYTES : Long.MAX_VALUE, Integer.MAX_VALUE)) {
            groups.add(new Group(cube, clustering.newCube(cube.getFirst().label().partitionValues()), true));
        }
    }

    /**
     * A cube is clustered again once it is no larger than all that is smaller. So the number of cubes, and how often
     * a row is rewritten, grow with the logarithm of the table's size.
     *
     * @param cubes smallest first
     */
    private int cubesToAbsorb(long newBytes, List<List<Candidate>> cubes)
    {
        int count = 0;
        long smaller = newBytes;
        for (int index = 0; index < cubes.size(); index++) {
            long bytes = Candidate.liveBytes(cubes.get(index));
            if (goal.isSmall(bytes) || (bytes <= smaller && bytes < FINISHED_CUBE_BYTES)) {
                count = index + 1;
            }
            smaller += bytes;
        }
        return count;
    }

    private static List<List<Candidate>> bins(List<Candidate> files, long maxBytes, int maxFiles)
    {
        List<List<Candidate>> bins = new ArrayList<>();
        long bytes = 0;
        for (Candidate file : files) {
            if (bins.isEmpty() || bytes + file.liveBytes() > maxBytes || bins.getLast().size() == maxFiles) {
                bins.add(new ArrayList<>());
                bytes = 0;
            }
            bins.getLast().add(file);
            bytes += file.liveBytes();
        }
        return bins;
    }
}
