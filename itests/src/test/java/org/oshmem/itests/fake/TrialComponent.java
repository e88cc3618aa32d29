package org.oshmem.itests.fake;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.oshmem.Shmem;
import org.oshmem.itests.support.TestJob;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Group;
import org.oshmem.spi.ScollComponent;

/** Offers whatever a test gives it, ahead of every other component, in that test's job alone. */
public final class TrialComponent implements ScollComponent {
    private static final Param<String> KEY = Param.string("key", "");
    private static final Map<String, Function<Group, List<Candidate>>> OFFERS = new ConcurrentHashMap<>();

    public static void run(int nPes, String settings, Function<Group, List<Candidate>> offers, Shmem.Program program) {
        String key = UUID.randomUUID().toString();
        OFFERS.put(key, offers);
        try {
            TestJob.run(nPes, settings + " scoll_trial_key=" + key, program);
        } finally {
            OFFERS.remove(key);
        }
    }

    @Override
    public String name() {
        return "trial";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(KEY);
    }

    @Override
    public Offer<List<Candidate>> query(Group group, Settings settings) {
        Function<Group, List<Candidate>> offers = OFFERS.get(settings.get(KEY));
        return offers == null ? Offer.decline("no test uses it") : Offer.of(100, () -> offers.apply(group));
    }
}
