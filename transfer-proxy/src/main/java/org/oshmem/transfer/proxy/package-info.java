/** Each PE's proxy drains its kernels' rings into batches for the targets' proxies, and serves theirs on its own GPU. */
@NullMarked
package org.oshmem.transfer.proxy;

import org.jspecify.annotations.NullMarked;
