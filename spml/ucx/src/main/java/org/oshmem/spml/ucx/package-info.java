/** {@code spml/ucx}: one-sided operations between hosts, on UCP. */
@NullMarked
package org.oshmem.spml.ucx;

import org.jspecify.annotations.NullMarked;
