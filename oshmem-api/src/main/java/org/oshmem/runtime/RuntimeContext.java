package org.oshmem.runtime;

import org.oshmem.Team;

/** A context other than the default. */
final class RuntimeContext extends RemoteAccess {
    private final RuntimeTeam team;

    RuntimeContext(RuntimeTeam team) {
        super(team.health, team.foundation.fabrics().openChannels(), team.members);
        this.team = team;
    }

    @Override
    public Team team() {
        checkOpen("team");
        return team;
    }

    @Override
    public void close() {
        if (isOpen() && !health.isClosed()) {
            try {
                channels.quiet();
            } finally {
                release();
            }
        }
    }

    void release() {
        markClosed();
        team.forget(this);
        team.foundation.fabrics().closeChannels(channels);
    }
}
