/** Says that it is running, and then computes until a line arrives. */
public class Serve {
    static volatile long work;

    static void spin() {
        System.out.println("running");
        for (;;) work += Long.toString(work).hashCode();
    }

    public static void main(String[] words) throws Exception {
        Thread thread = new Thread(Serve::spin);
        thread.setDaemon(true);
        thread.start();
        System.in.read();
    }
}
