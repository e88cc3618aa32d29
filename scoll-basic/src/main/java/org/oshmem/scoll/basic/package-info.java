/** {@code scoll/basic}: textbook algorithms, one to a file, that work over any transport. */
@NullMarked
package org.oshmem.scoll.basic;

import org.jspecify.annotations.NullMarked;
