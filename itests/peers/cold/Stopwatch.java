/** Prints the time so far at each power of ten and at the last step, as Solver.java does. stopwatch.h is its twin. */
final class Stopwatch {
    private final int me, n;
    private final long steps;
    private long next = 1, start = System.nanoTime(), paused;

    Stopwatch(int me, int n, long steps) {
        this.me = me;
        this.n = n;
        this.steps = steps;
    }

    /** If it pauses to print, the PEs must meet, and then resume. */
    boolean pausesAfter(long step) {
        if (step != next && step != steps) return false;
        paused = System.nanoTime();
        next *= 10;
        if (me == 0)
            IO.println(new StringBuilder("steps,")
                    .append(step)
                    .append(',')
                    .append(n)
                    .append(',')
                    .append(paused - start));
        return true;
    }

    void resume() {
        start += System.nanoTime() - paused;
    }
}
