package org.oshmem;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a result that a caller must not ignore. Error Prone and IntelliJ IDEA recognise the annotation by its simple
 * name, in any package. Error Prone's own would have to be a transitive dependency of this module, because it is
 * {@code @Documented} and would appear in exported types.
 */
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.METHOD)
@interface CheckReturnValue {}
