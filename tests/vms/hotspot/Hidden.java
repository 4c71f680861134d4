/** Spends its time where Flight Recorder takes no sample: clearing arrays, or queueing for a lock. */
public class Hidden {
    static byte[] last;
    static long sink;

    static int handle(int i) {
        last = new byte[200_000];
        return ++last[i % 1000];
    }

    static synchronized void audit() {
        java.util.concurrent.locks.LockSupport.parkNanos(2_000_000);
    }

    static void work(int steps) {
        for (int i = 0; i < steps; i++) sink = sink * 31 + i ^ sink >>> 7;
    }

    public static void main(String[] words) {
        if (words[0].equals("arrays"))
            for (int i = 0; i < 40_000; i++) work(1000 * handle(i));
        for (int thread = 0; words[0].equals("lock") && thread < 8; thread++)
            new Thread(() -> {
                for (int i = 0; i < 60; i++) {
                    work(100_000);
                    audit();
                }
            }).start();
    }
}
