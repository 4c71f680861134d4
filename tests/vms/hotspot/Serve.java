/** Says that it is running, and then waits for a line. With no argument it computes meanwhile. */
public class Serve {
    static volatile long work;

    static void spin() {
        System.out.println("running");
        for (;;) work += Long.toString(work).hashCode();
    }

    public static void main(String[] words) throws Exception {
        Thread thread = new Thread(words.length > 0 ? System.out::println : Serve::spin);
        thread.setDaemon(true);
        thread.start();
        System.in.read();
    }
}
