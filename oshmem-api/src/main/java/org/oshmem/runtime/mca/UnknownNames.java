package org.oshmem.runtime.mca;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.oshmem.mca.McaException;

/**
 * Decides whether a setting for an unknown parameter is a mistake, or is meant for Open MPI, which reads the same files
 * and variables.
 */
final class UnknownNames {
    /**
     * The first words of the parameter names of Open MPI, PRRTE and PMIx, except for frameworks that this library has
     * too.
     */
    private static final Set<String> OPEN_MPI_PREFIXES = Set.of(
            ("accelerator allocator argv atomic backtrace bml btl coll command common compress crs dl dss errmgr ess event fbtl fcoll"
                            + " filem fs grpcomm hook hwloc if initial installdirs io iof mca memchecker memcpy memheap memory mpi mpool"
                            + " mtl num odls ompi oob op opal orte osc part patcher plm pmix pml prte prtereachable pstat ras rcache"
                            + " reachable regx rmaps rml routed rtc schizo sharedfp shmem smsc sshmem state threads timer topo vprotocol")
                    .split(" "));

    /** Open MPI's components of the frameworks that we share. */
    private static final Set<String> OPEN_MPI_COMPONENTS =
            Set.of("spml_ucx", "spml_ikrit", "scoll_mpi", "scoll_ucc", "scoll_fca");

    private UnknownNames() {}

    /**
     * Returns a warning if the setting may be for a component that is not installed, and nothing if it is for Open MPI.
     *
     * @throws McaException if it can only be a mistake
     */
    static Optional<String> validate(Setting setting, Collection<Parameter> known) {
        String name = setting.name();
        String[] words = name.split("_", 3);
        // Open MPI has frameworks named shmem and mca too; only their base parameters can be ours.
        boolean sharesPrefix = words[0].equals("shmem") || words[0].equals("mca");
        if (OPEN_MPI_PREFIXES.contains(words[0]) && !sharesPrefix) {
            return Optional.empty(); // before the slow search for typos, since mpirun sets dozens of these
        }
        String owner = words.length > 1 ? words[0] + "_" + words[1] : name;
        List<String> names = known.stream()
                .flatMap(parameter ->
                        Stream.concat(Stream.of(parameter.name()), parameter.declaration().synonyms().stream()))
                .toList();
        boolean isTypo = Spelling.nearest(name, names, 2).isPresent();

        boolean ourFramework =
                Framework.ALL.stream().anyMatch(framework -> framework.name().equals(words[0]));
        if (ourFramework) {
            boolean ourComponent = names.stream().anyMatch(ours -> ours.startsWith(owner + "_"));
            boolean forAnother = OPEN_MPI_COMPONENTS.contains(owner)
                    ? setting.origin().isSharedWithOpenMpi() && !(ourComponent && isTypo)
                    : setting.origin().appliesToEveryJob() && !isTypo && !ourComponent;
            if (forAnother) {
                return Optional.of(
                        name + " is ignored: nothing installed has that parameter (set in " + setting.source() + ").");
            }
        } else if (sharesPrefix) {
            boolean oursByPrefix = owner.equals("shmem_base") && !name.equals("shmem_base_verbose");
            if (!isTypo && !oursByPrefix) {
                return Optional.empty();
            }
        } else if (setting.origin().isSharedWithOpenMpi() && !isTypo) {
            return Optional.empty();
        }
        String suggestion = Spelling.suggestion(name, names);
        throw setting.refused(
                "there is no such parameter" + (suggestion.isEmpty() ? "; oshmem info --all lists them" : suggestion));
    }
}
