/**
 * Tuning for a machine that is not there. {@code FitProgram} measures a model on a few hosts, and {@code SimulateProgram}
 * writes rules from the runtime's simulations of that model.
 */
@NullMarked
package org.oshmem.tools.model;

import org.jspecify.annotations.NullMarked;
