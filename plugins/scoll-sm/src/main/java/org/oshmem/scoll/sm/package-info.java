/**
 * {@code scoll/sm}: collectives by loads and stores, for teams whose members all map each other. Small messages go
 * through mailboxes in one exchange. Large ones are copied once, straight between the users' arrays.
 */
@NullMarked
package org.oshmem.scoll.sm;

import org.jspecify.annotations.NullMarked;
