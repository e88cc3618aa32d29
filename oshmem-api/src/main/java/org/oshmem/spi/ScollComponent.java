package org.oshmem.spi;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.mca.Component;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Settings;

/**
 * A plugin of the {@code scoll} framework: a set of algorithms for collectives. It need not cover every collective or
 * size, since other components serve the rest.
 */
public interface ScollComponent extends Component {
    /**
     * Offers algorithms for one team. Every member must give the same answer, so it may depend only on what is the same
     * on all of them. The runtime asks once for each memory space that the team uses, and ignores the candidates for
     * other spaces.
     *
     * <p>Unless a user's rule says otherwise, a call goes to the offer with the highest priority that has a candidate
     * for its collective and size. Within an offer, the first such candidate in the list wins.
     *
     * @param group the team. Tools such as {@code oshmem info} also ask about teams that do not exist, so a query must
     *     have no side effects.
     */
    Offer<List<Candidate>> query(Group group, Settings settings);

    /**
     * Returns whether it has any algorithm for arrays in that space. If not, the runtime spares itself the {@link #query}.
     * That matters to a component for GPUs alone, since every job asks about host arrays as it starts.
     */
    default boolean serves(MemorySpace space) {
        return true;
    }

    /**
     * Offers to carry a team's messages in GPU memory: the program's, and those of {@link GpuTeam#pipes}. The rules of
     * {@link #query} apply. The runtime tries the offers by priority, and after them uses its own pipes.
     *
     * <p>The offered function sets up the pipes, on all members at once. If it returns null on any of them, none uses its
     * pipes. It must not throw unless it does so on all.
     */
    default Offer<Function<GpuTeam, GpuKernels.@Nullable Pipes>> messages(Group group, Settings settings) {
        return Offer.decline("it carries no messages");
    }

    /**
     * Offers the collectives that users' kernels call. The runtime takes only the offer with the highest priority. This
     * must work without a GPU, because {@code oshmem headers} calls it too.
     */
    default Offer<DeviceCode> deviceCode(Settings settings) {
        return Offer.decline("it has no code for kernels");
    }
}
