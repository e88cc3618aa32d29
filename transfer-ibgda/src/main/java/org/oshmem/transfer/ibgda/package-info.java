/** Makes reliable connections with verbs, and hands their queues to the GPU. */
@NullMarked
package org.oshmem.transfer.ibgda;

import org.jspecify.annotations.NullMarked;
