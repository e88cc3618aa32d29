package org.oshmem.itests.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Chromium, with no network. */
public final class Browser {
    private Browser() {}

    /** Lays the page out, and returns the value of a JavaScript expression in which {@code page} is its document. */
    public static String evaluate(Path html, String expression) throws Exception {
        Needs.tool(Files.isExecutable(Path.of("/usr/bin/chromium")), "chromium");
        // The page itself allows no script.
        Path frame = Files.writeString(html.resolveSibling("frame.html"), """
<meta charset=utf-8><iframe width=1200 height=2000 src="%s"></iframe><script>
onload = () => { const page = frames[0].document; document.title = 'value:' + encodeURIComponent(%s) + ':'; }
</script>""".formatted(html.toUri(), expression));
        Run.Result result = Run.of(
                        "unshare",
                        "--map-root-user",
                        "--net",
                        "/usr/bin/chromium",
                        "--headless",
                        "--no-sandbox",
                        "--disable-gpu",
                        "--allow-file-access-from-files",
                        "--user-data-dir=" + html.resolveSibling("profile"),
                        "--dump-dom",
                        frame.toUri().toString())
                .await();
        Matcher value = Pattern.compile("<title>value:([^:]*):").matcher(result.out());
        assertThat(value.find()).as("%s", result).isTrue();
        return java.net.URLDecoder.decode(value.group(1), UTF_8);
    }
}
