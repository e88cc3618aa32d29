package org.oshmem.runtime.team;

import org.oshmem.Team;
import org.oshmem.runtime.access.ContextCore;
import org.oshmem.runtime.access.RuntimeContext;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.transport.Transports;

/** A context that a team has created. It has routes of its own, so its fence and quiet wait for no other's operations. */
final class TeamContext extends RuntimeContext implements TeamCore.Dependant {
    private final RuntimeTeam team;
    private final Transports transports;

    TeamContext(RuntimeTeam team, ContextCore core, Transports transports) {
        super(core);
        this.team = team;
        this.transports = transports;
    }

    @Override
    public Team team() {
        core.checkOpen("team");
        return team;
    }

    @Override
    public void close() {
        if (!core.isClosed() && !health.isClosed()) {
            try {
                core.routes.quiet();
            } finally {
                release();
            }
        }
    }

    @Override
    public void release() {
        markClosed();
        team.core.removeDependant(this);
        transports.closeContext(core.routes);
    }
}
