import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

/** Waits for another thread in each of the usual ways. No thread holds a lock meanwhile. */
public class Signals {
    static void later(Runnable signal) {
        new Thread(() -> {
            LockSupport.parkNanos(400_000_000);
            signal.run();
        }).start();
    }

    public static void main(String[] words) throws Exception {
        Semaphore semaphore = new Semaphore(0);
        later(semaphore::release);
        semaphore.acquire();
        CountDownLatch latch = new CountDownLatch(1);
        later(latch::countDown);
        latch.await();
        CompletableFuture<Integer> future = new CompletableFuture<>();
        later(() -> future.complete(1));
        future.join();
        Thread main = Thread.currentThread();
        later(() -> LockSupport.unpark(main));
        LockSupport.park();
    }
}
