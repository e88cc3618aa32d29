package org.oshmem.runtime.simulation;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.util.Members;

/** How simulated members meet while they set up. It takes no messages, and no time but the wait for the last. */
final class Rendezvous implements SetupGather {
    /** What the members of one group share. */
    static final class Place {
        private final Object[] brought;
        private int arrived;
        private long round;
        private Object outcome = "";

        Place(int members) {
            this.brought = new Object[members];
        }
    }

    private final Scheduler scheduler;
    private final Place place;
    private final Members members;
    private long keys;

    Rendezvous(Scheduler scheduler, Place place, Members members) {
        this.scheduler = scheduler;
        this.place = place;
        this.members = members;
    }

    /** The last to come makes the outcome for all, from what each has brought. */
    @SuppressWarnings("unchecked") // all members make the same call
    <T, R> R meet(T mine, Function<Stream<T>, R> combiner) {
        scheduler.catchUp();
        long round = place.round;
        place.brought[members.myPe()] = mine;
        if (++place.arrived == members.size()) {
            place.outcome = combiner.apply(Stream.of(place.brought).map(each -> (T) each));
            place.arrived = 0;
            place.round++;
            scheduler.renewLimit(); // the wait is not the algorithm's own
            for (int member = 0; member < members.size(); member++) {
                scheduler.wake(scheduler.fiber(members.worldPe(member)), scheduler.now());
            }
        }
        while (place.round == round) {
            scheduler.block();
        }
        return (R) place.outcome;
    }

    @Override
    public Members members() {
        return members;
    }

    @Override
    public List<byte[]> allGather(byte[] mine) {
        return meet(mine, Stream::toList);
    }

    @Override
    public long nextKey() {
        return ++keys;
    }

    @Override
    public boolean anyOf(boolean mine) {
        return meet(mine, votes -> votes.anyMatch(vote -> vote));
    }

    @Override
    public @Nullable String firstProblem(@Nullable String mine) {
        return anyOf(mine != null) ? SetupGather.super.firstProblem(mine) : null;
    }
}
