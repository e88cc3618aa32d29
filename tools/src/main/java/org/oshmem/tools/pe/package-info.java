/** What runs inside a launched JVM, around the user's program, and what it shares with the launcher. */
@NullMarked
package org.oshmem.tools.pe;

import org.jspecify.annotations.NullMarked;
