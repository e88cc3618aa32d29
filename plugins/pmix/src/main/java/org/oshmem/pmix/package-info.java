/** {@code bootstrap/pmix}: wire-up through the PMIx server of the launcher that started this process. */
@NullMarked
package org.oshmem.pmix;

import org.jspecify.annotations.NullMarked;
