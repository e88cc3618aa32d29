package org.oshmem.testkit;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.oshmem.MemorySpace;
import org.oshmem.spi.Group;

/** How the PEs of a trial of an algorithm reach each other. */
enum Route {
    MAPPED("mapped", "on mapped memory"),
    CHAOS("chaos", "under chaos"),
    TWO_HOSTS("hosts", "on two hosts under chaos");

    /** Long enough for a peer's thread to wake and look. */
    private static final String DELAY_MICROS = "400";

    final String id;
    final String description;

    Route(String id, String description) {
        this.id = id;
        this.description = description;
    }

    /**
     * Describes the team that a job on this route would have, so that components can be asked for offers beforehand.
     */
    private record Expected(Route route, int myPe, int nPes, boolean mapsDevices) implements Group {
        @Override
        public int hostOf(int pe) {
            return switch (route) {
                case MAPPED -> 0;
                case CHAOS -> pe;
                case TWO_HOSTS -> pe % 2;
            };
        }

        @Override
        public int cacheOf(int pe) {
            return numaOf(pe);
        }

        @Override
        public int numaOf(int pe) {
            return pe % (2 * route.hosts(nPes));
        }

        @Override
        public int socketOf(int pe) {
            return numaOf(pe);
        }

        @Override
        public int rackOf(int pe) {
            return hostOf(pe) % 2;
        }

        @Override
        public boolean isMapped(MemorySpace space) {
            return space == MemorySpace.HOST ? route == MAPPED : mapsDevices;
        }
    }

    static Route of(String id) {
        return Stream.of(values())
                .filter(route -> route.id.equals(id))
                .findFirst()
                .orElseThrow(() ->
                        new IllegalArgumentException("the route \"" + id + "\" is not one of mapped, chaos, hosts"));
    }

    /**
     * Whether this route adds anything. Chaos does not affect device memory, and two PEs on two hosts are the same case
     * as {@link #CHAOS}.
     */
    boolean suits(MemorySpace space, int pes) {
        return this == MAPPED || (space == MemorySpace.HOST && (this == CHAOS || pes > 2));
    }

    /** What the world team may look like. */
    List<Group> groups(int pes) {
        return List.of(group(0, pes), new Expected(this, 0, pes, false));
    }

    /** What it usually looks like to one member. */
    Group group(int member, int pes) {
        return new Expected(this, member, pes, this == MAPPED);
    }

    int hosts(int pes) {
        return this == MAPPED ? 1 : this == CHAOS ? pes : Math.min(2, pes);
    }

    /** Each host has two NUMA nodes, and there are two racks. */
    Map<String, String> parameters(long seed) {
        Map<String, String> all = new HashMap<>(chaos(seed));
        all.put("shmem_base_pretend_numa_nodes", "2");
        all.put("shmem_base_pretend_racks", "2");
        return all;
    }

    private Map<String, String> chaos(long seed) {
        return this == MAPPED
                ? Map.of()
                : Map.of(
                        "spml_chaos_seed",
                        Integer.toString(1 + Math.floorMod(seed, Integer.MAX_VALUE - 1)),
                        "spml_chaos_delay",
                        DELAY_MICROS,
                        "spml_chaos_hosts",
                        this == CHAOS ? "0" : "2");
    }
}
