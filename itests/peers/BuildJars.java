import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import javax.tools.ToolProvider;

/** usage: BuildJars FOLDER NAME.java... Makes each FOLDER/NAME.jar. The distribution's runtime has no jar command. */
public class BuildJars {
    public static void main(String[] args) throws IOException {
        for (int i = 1; i < args.length; i++) {
            Path source = Path.of(args[i]).toAbsolutePath();
            String name = source.getFileName().toString().replace(".java", "");
            Path classes = Files.createDirectories(Path.of(args[0], name));
            String[] javac = {
                "-proc:none", "-sourcepath", source.getParent().toString(), "-d", classes.toString(), args[i]
            };
            if (ToolProvider.getSystemJavaCompiler().run(null, null, null, javac) != 0) System.exit(1);
            pack(classes, name, Path.of(args[0], name + ".jar"));
        }
    }

    static void pack(Path classes, String mainClass, Path jar) throws IOException {
        var manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, mainClass);
        try (var out = new JarOutputStream(Files.newOutputStream(jar), manifest);
                var files = Files.newDirectoryStream(classes)) {
            for (Path file : files) {
                out.putNextEntry(new JarEntry(file.getFileName().toString()));
                Files.copy(file, out);
            }
        }
    }
}
