/**
 * Plugins and their settings, modelled on Open MPI's Modular Component Architecture (MCA).
 *
 * <p>A <em>framework</em> is a kind of plugin, such as {@code scoll} for collective algorithms; {@link org.oshmem.spi}
 * has an interface for each. A {@link org.oshmem.mca.Component} is one plugin of a framework. A <em>parameter</em> is a
 * setting that users can give on the command line, in the environment or in a file.
 *
 * <p>A component declares each of its parameters once, as a {@link org.oshmem.mca.Param}. When the runtime needs
 * something from a framework, it queries every component, and passes it the parameters' values as
 * {@link org.oshmem.mca.Settings}. The component answers with an {@link org.oshmem.mca.Offer}: what it can provide and
 * at which priority, or the reason why it cannot.
 */
@NullMarked
package org.oshmem.mca;

import org.jspecify.annotations.NullMarked;
