/**
 * The binding of libucp: {@code Ucp} finds its functions, {@code Calls} calls them, and {@code UcpH} has its header's
 * constants. Any thread may enter here.
 */
@NullMarked
package org.oshmem.spml.ucx.binding;

import org.jspecify.annotations.NullMarked;
