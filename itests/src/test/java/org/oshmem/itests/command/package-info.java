/**
 * Tests of the {@code oshmem} command as a user runs it: {@code LauncherTest} for {@code run}, {@code ToolsTest},
 * {@code TuningTest} and {@code TraceTest} for the other commands, and {@code FuzzTest} for damaged input. Command
 * lines that need no process of their own are tested in the module {@code tools}.
 *
 * <p>JUnit's threads start the commands and read what they print.
 */
package org.oshmem.itests.command;
