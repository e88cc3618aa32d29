/** Components that tell a suite whether the plugin under test was used. Not exported. */
@NullMarked
package org.oshmem.testkit.witness;

import org.jspecify.annotations.NullMarked;
