package org.oshmem.itests.support;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;

/** The code blocks of the README and the docs. */
public final class Manual {
    public record Block(String language, String text) {}

    private static final Pattern BLOCK = Pattern.compile("(?ms)^```(\\w*)\n(.*?)^```");

    private Manual() {}

    public static List<Block> blocks(String page) throws IOException {
        return BLOCK.matcher(Files.readString(Run.CHECKOUT.resolve(page)))
                .results()
                .map(block -> new Block(block.group(1), block.group(2)))
                .toList();
    }

    public static List<String> blocks(String page, String language) throws IOException {
        return blocks(page).stream()
                .filter(block -> block.language().equals(language))
                .map(Block::text)
                .toList();
    }
}
