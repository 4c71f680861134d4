import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Executors;

/** Works, waits and allocates in several ways, and prints what the JVM's own counters say of each. */
public class Timed {
    interface Work { void run() throws Exception; }

    static final com.sun.management.ThreadMXBean THREADS =
        (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final Map<String, Long> used = new TreeMap<>();
    static final Object LEDGER = new Object();
    static volatile Object kept;
    static volatile long sink;

    static void compute() {
        long x = sink;
        for (int i = 0; i < 1_000_000; i++) x = x * 31 + i ^ x >>> 7;
        sink = x;
    }

    static void nap() throws Exception { Thread.sleep(20); }

    static void queue() { synchronized (LEDGER) { sink++; } }

    static void receive(Socket socket) throws Exception { socket.getInputStream().read(); }

    static void tenth() { for (int i = 0; i < 2000; i++) kept = new long[100]; }

    static void most() { for (int i = 0; i < 18000; i++) kept = new int[200]; }

    static int parse(String text) {
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException notANumber) {
            return 0;
        }
    }

    static void wall(String name, Work work) throws Exception {
        long start = System.nanoTime();
        work.run();
        used.merge(name, System.nanoTime() - start, Long::sum);
    }

    static void bytes(String name, Work work) throws Exception {
        long start = THREADS.getCurrentThreadAllocatedBytes();
        work.run();
        used.merge(name, THREADS.getCurrentThreadAllocatedBytes() - start, Long::sum);
    }

    public static void main(String[] words) throws Exception {
        var pool = Executors.newSingleThreadExecutor(task -> new Thread(task, "keeper 7"));
        var listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        var near = new Socket(listener.getInetAddress(), listener.getLocalPort());
        var far = listener.accept();
        for (int round = 0; round < 5; round++) {
            pool.submit(() -> {
                synchronized (LEDGER) {
                    Thread.sleep(30);
                    far.getOutputStream().write(1);
                    Thread.sleep(60);
                }
                return 0;
            });
            wall("receive", () -> receive(near));
            wall("queue", Timed::queue);
            wall("nap", Timed::nap);
        }
        long start = THREADS.getCurrentThreadCpuTime();
        while (THREADS.getCurrentThreadCpuTime() - start < 600_000_000) compute();
        used.put("compute", THREADS.getCurrentThreadCpuTime() - start);
        for (int round = 0; round < 250; round++) {
            bytes("tenth", Timed::tenth);
            bytes("most", Timed::most);
        }
        for (int i = 0; i < 200_000; i++) sink += parse("n/a");
        pool.submit(pool::shutdown).get();
        used.forEach((name, amount) -> System.out.println(name + " " + amount));
    }
}
