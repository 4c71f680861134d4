import java.lang.management.ManagementFactory;
import java.text.DecimalFormat;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import javax.xml.parsers.DocumentBuilderFactory;

/**
 * For each of HotSpot's causes, a small program that has it. `java Advice CAUSE SIZE cured` runs the
 * same program, changed as the advice says. It prints the milliseconds of CPU time that the work took.
 */
public class Advice {
    interface Shape { int area(); }
    record A(int n) implements Shape { public int area() { return n; } }
    record B(int n) implements Shape { public int area() { return n + 1; } }
    record C(int n) implements Shape { public int area() { return n + 2; } }
    record Any(int n, int extra) implements Shape { public int area() { return n + extra; } }

    static final Pattern REQUEST = Pattern.compile("(GET|PUT|POST) /[a-z]+/(\\d+)");
    static final DecimalFormat MONEY = new DecimalFormat("#,##0.00");
    static double size;
    static boolean cured;
    static volatile long sink;

    static void repeat(double count, IntUnaryOperator work) {
        long sum = 0;
        for (int i = 0; i < count * size; i++) sum += work.applyAsInt(i);
        sink = sum;
    }

    static int sumAreas(Shape[] shapes) {
        int total = 0;
        for (Shape shape : shapes) total += shape.area();
        return total;
    }

    static int parse(String text) {
        if (cured && !Character.isDigit(text.charAt(0))) return 0;
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException notANumber) {
            return 0;
        }
    }

    static void run(String cause) {
        switch (cause) {
        case "megamorphic call" -> {
            Shape[] shapes = new Shape[1000];
            for (int i = 0; i < shapes.length; i++)
                shapes[i] = cured ? new Any(i, i % 3) : i % 3 == 0 ? new A(i) : i % 3 == 1 ? new B(i) : new C(i);
            repeat(4e5, i -> sumAreas(shapes));
        }
        case "exceptions in a hot loop" -> repeat(2e6, i -> parse(i % 2 == 0 ? "12" : "n/a"));
        case "regular expression compiled on each call" -> repeat(3e6, i ->
            (cured ? REQUEST.matcher("GET /a/1").matches() : "GET /a/1".matches(REQUEST.pattern())) ? 1 : 0);
        case "formatter made on each call" -> repeat(2e6, i ->
            (cured ? MONEY : new DecimalFormat("#,##0.00")).format(i).length());
        case "String.format in a hot loop" -> repeat(5e6, i ->
            (cured ? "item " + i + " of " + cause : String.format("item %d of %s", i, cause)).length());
        case "service looked up on each call" -> {
            DocumentBuilderFactory kept = DocumentBuilderFactory.newInstance();
            repeat(5e4, i -> (cured ? kept : DocumentBuilderFactory.newInstance()).isValidating() ? 1 : 0);
        }
        case "arrays made again and again" -> {
            byte[][] last = {new byte[600_000]};
            repeat(1.5e4, i -> ++(last[0] = cured ? last[0] : new byte[600_000])[i % 1000]);
        }
        // Its cure is the flags that the advice gives.
        case "collector" -> {
            Object[] recent = new Object[200_000];
            repeat(3e7, i -> (recent[i % recent.length] = new long[6]) == null ? 0 : 1);
        }
        default -> throw new IllegalArgumentException(cause);
        }
    }

    public static void main(String[] words) {
        var system = (com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        size = Double.parseDouble(words[1]);
        cured = words.length > 2;
        long before = system.getProcessCpuTime();
        run(words[0]);
        System.out.println((system.getProcessCpuTime() - before) / 1e6);
    }
}
