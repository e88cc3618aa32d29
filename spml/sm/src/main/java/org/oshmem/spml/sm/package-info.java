/** {@code spml/sm}: every PE of a host maps the others' regions. Processes share memfds; threads share segments. */
@NullMarked
package org.oshmem.spml.sm;

import org.jspecify.annotations.NullMarked;
