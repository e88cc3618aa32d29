package org.oshmem.scoll.nccl;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.mca.Level;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.GpuTeam;
import org.oshmem.spi.Group;
import org.oshmem.spi.ScollComponent;

/** Offers NCCL. Nothing native is loaded until a team is about to use it. */
public final class NcclComponent implements ScollComponent {
    private static final Param<Integer> PRIORITY = Param.priority(85);
    private static final Param<String> LIBRARY = Param.string("library", "")
            .level(Level.USER_DETAIL)
            .help(
                    "The NCCL library's file. If empty, it is sought in CUDA_HOME, CUDA_PATH, CONDA_PREFIX, /usr/local/cuda and the loader's path.");
    private static final Param<String> MESSAGES = Param.choice("messages", "auto", List.of("auto", "always", "never"))
            .level(Level.TUNER_BASIC)
            .sameOnAllPes()
            .help(
                    "Whether NCCL carries large messages. auto: in teams whose members do not all map each other's GPU memory.");
    private static final Param<Long> SMALL_SIZE = Param.size("small_size", 1024)
            .range(1024, 1L << 40)
            .level(Level.TUNER_DETAIL)
            .sameOnAllPes()
            .help("The largest message that stays with the library's own pipes.");
    private static final Param<Integer> MAX_COMMUNICATORS = Param.integer("max_communicators", 16)
            .range(1, 1 << 20)
            .level(Level.TUNER_BASIC)
            .sameOnAllPes()
            .help(
                    "The most communicators that a PE has at a time, of which a quarter may be for messages. Further teams do without NCCL.");
    private static final Param<Boolean> SEPARATE_HOSTS = Param.bool("separate_hosts", false)
            .level(Level.TUNER_DETAIL)
            .sameOnAllPes()
            .help("For tests: gives each process its own NCCL_HOSTID, so that NCCL lets them share a GPU.");

    private @Nullable Connector connector;
    private volatile boolean hasWarned;

    /** For {@link ServiceLoader}. */
    public NcclComponent() {}

    @Override
    public String name() {
        return "nccl";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(PRIORITY, LIBRARY, MESSAGES, SMALL_SIZE, MAX_COMMUNICATORS, SEPARATE_HOSTS);
    }

    @Override
    public Map<String, Supplier<String>> probes(Settings settings) {
        return Map.of("NCCL", () -> Installation.load(settings.get(LIBRARY)) + " loads");
    }

    @Override
    public boolean serves(MemorySpace space) {
        return space == MemorySpace.DEVICE;
    }

    @Override
    public Offer<List<Candidate>> query(Group group, Settings settings) {
        if (group.nPes() == 1) {
            return Offer.decline("a team of one has nobody to talk to");
        }
        boolean isOnRequest = group.isMapped(MemorySpace.DEVICE);
        Candidate.SetUp connects = team -> {
            String problem = open(team, settings, false, false); // the runtime warns if a rule names it
            if (problem == null) {
                GpuTeam.SidePipes _ = team.sidePipes();
            }
            return problem;
        };
        List<Candidate> candidates = new ArrayList<>();
        for (Collective kind : NcclCollective.KINDS) {
            Candidate candidate = Candidate.of(
                            "native",
                            kind,
                            context -> new NcclCollective(
                                    kind, context, connector(settings).nanPass()))
                    .streamOrdered()
                    .withSharedScratch(NcclCollective.SCRATCH_BYTES)
                    .withSetUp(connects);
            candidates.add(isOnRequest ? candidate.onRequest() : candidate);
        }
        return Offer.of(settings.get(PRIORITY), () -> candidates);
    }

    @Override
    public Offer<Function<GpuTeam, GpuKernels.@Nullable Pipes>> messages(Group group, Settings settings) {
        boolean always = settings.get(MESSAGES).equals("always");
        if (settings.get(MESSAGES).equals("never")) {
            return Offer.decline("scoll_nccl_messages is never");
        }
        if (group.nPes() == 1 || (group.isMapped(MemorySpace.DEVICE) && !always)) {
            return Offer.decline("the members all map each other's GPU memory");
        }
        return Offer.of(
                settings.get(PRIORITY),
                () -> team -> open(team, settings, true, always) == null
                        ? new NcclPipes(team, settings.get(SMALL_SIZE))
                        : null);
    }

    /** If the team must do without NCCL, its first member says why: as a warning, once, if the user has asked for NCCL. */
    private @Nullable String open(GpuTeam team, Settings settings, boolean isForMessages, boolean isRequested) {
        String problem = connector(settings).open(team, isForMessages);
        boolean isWanted = isRequested
                || (!settings.get(LIBRARY).isEmpty() && connector(settings).hasFailed());
        if (problem != null && isWanted && team.group().myPe() == 0 && !hasWarned) {
            hasWarned = true;
            team.warn("A team of " + team.group().nPes() + " does without NCCL: " + problem + ".");
        }
        return problem;
    }

    private synchronized Connector connector(Settings settings) {
        if (connector == null) {
            connector = new Connector(new Connector.Options(
                    settings.get(LIBRARY), settings.get(MAX_COMMUNICATORS), settings.get(SEPARATE_HOSTS)));
        }
        return connector;
    }
}
