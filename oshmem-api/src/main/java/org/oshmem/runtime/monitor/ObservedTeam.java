package org.oshmem.runtime.monitor;

import java.util.function.LongSupplier;
import org.oshmem.spi.Group;

/**
 * What a monitor is told of the team on which a collective ran.
 *
 * @param callNumber gives the number of the team's current call
 */
public record ObservedTeam(Group group, long id, LongSupplier callNumber) {}
