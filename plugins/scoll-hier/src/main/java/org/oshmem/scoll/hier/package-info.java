/** {@code scoll/hier}: members meet in their host's first member, its leader, and only leaders use the network. */
@NullMarked
package org.oshmem.scoll.hier;

import org.jspecify.annotations.NullMarked;
