package org.oshmem.runtime.mca;

import java.util.HashMap;
import java.util.Map;
import org.oshmem.spi.Group;

/**
 * What rules can ask about a team.
 *
 * @param pesPerHost the members on the host that has most
 */
public record TeamShape(int pes, int hosts, int pesPerHost) {
    public static TeamShape of(Group group) {
        Map<Integer, Integer> members = new HashMap<>();
        int most = 0;
        for (int first = 0, end; first < group.nPes(); first = end) {
            int host = group.hostOf(first);
            for (end = first + 1; end < group.nPes() && group.hostOf(end) == host; ) {
                end++;
            }
            int here = members.getOrDefault(host, 0) + end - first;
            members.put(host, here);
            most = Math.max(most, here);
        }
        return new TeamShape(group.nPes(), members.size(), most);
    }
}
