// For each path on standard input, prints "PATH<tab>MODULE" for what javac finds imported.
import com.sun.source.util.JavacTask;
import java.io.*;
import javax.tools.ToolProvider;

public class Imports {
  public static void main(String[] arguments) throws IOException {
    var compiler = ToolProvider.getSystemJavaCompiler();
    var files = compiler.getStandardFileManager(null, null, null);
    for (var path : new BufferedReader(new InputStreamReader(System.in)).lines().toList()) {
      var task = (JavacTask) compiler.getTask(null, files, problem -> {}, null, null, files.getJavaFileObjects(path));
      for (var unit : task.parse())
        for (var found : unit.getImports()) System.out.println(path + "\t" + found.getQualifiedIdentifier());
    }
  }
}
