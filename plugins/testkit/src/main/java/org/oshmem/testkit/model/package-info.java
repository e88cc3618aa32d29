/** Sequential models of the API. They need no test library, so launched PEs can run them too. Not exported. */
@NullMarked
package org.oshmem.testkit.model;

import org.jspecify.annotations.NullMarked;
