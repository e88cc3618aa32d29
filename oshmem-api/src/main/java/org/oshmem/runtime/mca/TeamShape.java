package org.oshmem.runtime.mca;

import java.util.HashMap;
import java.util.Map;
import org.oshmem.spi.Group;

/**
 * What rules can ask about a team.
 *
 * @param pesPerHost the members on the host that has most
 */
record TeamShape(int pes, int hosts, int pesPerHost) {
    static TeamShape of(Group group) {
        Map<Integer, Integer> members = new HashMap<>();
        int most = 0;
        for (int pe = 0; pe < group.nPes(); pe++) {
            int here = members.getOrDefault(group.hostOf(pe), 0) + 1;
            members.put(group.hostOf(pe), here);
            most = Math.max(most, here);
        }
        return new TeamShape(group.nPes(), members.size(), most);
    }
}
