/** {@code oshmem bench}: the cases and method of {@code itests/peers}, on the public API. */
@NullMarked
package org.oshmem.tools.bench;

import org.jspecify.annotations.NullMarked;
