import java.io.IOException;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.MethodModel;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Makes each {@code @OutOfLine} method in a folder of classes too long for HotSpot to inline. */
public final class PadOutOfLine {
    /** HotSpot's {@code FreqInlineSize} on x86-64 and AArch64: the most bytecode that it inlines at a hot call. */
    private static final int MAX_INLINED_BYTES = 325;

    /** The writer turns unreachable code into what the verifier accepts. */
    private static final CodeTransform PAD = CodeTransform.endHandler(code -> {
        for (int i = 0; i < MAX_INLINED_BYTES; i++) {
            code.nop();
        }
    });

    private PadOutOfLine() {}

    public static void main(String[] args) throws IOException {
        Path folder = Path.of(args[0]);
        try (URLClassLoader classes =
                        new URLClassLoader(new URL[] {folder.toUri().toURL()});
                Stream<Path> files = Files.walk(folder)) {
            ClassFile format = ClassFile.of(
                    ClassFile.ClassHierarchyResolverOption.of(ClassHierarchyResolver.ofResourceParsing(classes)));
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".class")).toList()) {
                ClassModel model = format.parse(file);
                if (model.methods().stream().anyMatch(PadOutOfLine::needsPadding)) {
                    Files.write(
                            file,
                            format.transformClass(
                                    model, ClassTransform.transformingMethodBodies(PadOutOfLine::needsPadding, PAD)));
                }
            }
        }
    }

    private static boolean needsPadding(MethodModel method) {
        return method.findAttribute(Attributes.runtimeInvisibleAnnotations()).stream()
                        .flatMap(attribute -> attribute.annotations().stream())
                        .anyMatch(annotation -> annotation.className().equalsString("Lorg/oshmem/jvm/OutOfLine;"))
                && method.findAttribute(Attributes.code()).orElseThrow().codeLength() <= MAX_INLINED_BYTES;
    }
}
