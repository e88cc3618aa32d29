/** Makes one host behave as the least helpful network that the specification allows. */
@NullMarked
package org.oshmem.chaos;

import org.jspecify.annotations.NullMarked;
