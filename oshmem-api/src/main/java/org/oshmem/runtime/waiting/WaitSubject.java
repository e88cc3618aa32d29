package org.oshmem.runtime.waiting;

import java.util.List;
import org.oshmem.ShmemException;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.spi.Waiter;

/** What a wait is for. It is asked only once the wait has become long, and always on the waiting thread. */
public interface WaitSubject {
    /** Such as "barrierAll()". */
    String describe();

    default WaitKind kind() {
        return WaitKind.OTHER;
    }

    /** The ids of the teams whose latest call may hold the wait up. Their members' calls are then compared. */
    default List<Long> teamIds() {
        return List.of();
    }

    /** The world's number for the member that was passed to {@link Waiter#idle}. */
    default int worldPe(int member) {
        return member;
    }

    /** The exception for an interrupt. */
    default RuntimeException interrupted(Health health) {
        return new ShmemException(Errors.at(describe(), health) + "interrupted");
    }
}
