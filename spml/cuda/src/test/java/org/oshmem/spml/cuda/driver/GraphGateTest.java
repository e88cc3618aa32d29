package org.oshmem.spml.cuda.driver;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class GraphGateTest {
    private final GraphGate gate = new GraphGate();
    private final GraphGate.StreamActivity stream = gate.new StreamActivity();

    private boolean isOpen() {
        AtomicBoolean ran = new AtomicBoolean();
        gate.ifQuiet(() -> ran.set(true));
        return ran.get();
    }

    private static void launch(GraphGate.StreamActivity on) {
        on.begin();
        on.end();
    }

    @Test
    void itIsShutUntilEveryStreamHasBeenSeenIdle() {
        GraphGate.StreamActivity other = gate.new StreamActivity();
        assertThat(isOpen()).isTrue();
        launch(stream);
        launch(stream);
        launch(other);
        stream.wasIdleAfter(stream.mark());
        stream.wasIdleAfter(stream.mark());
        assertThat(isOpen()).isFalse();
        other.wasIdleAfter(other.mark());
        assertThat(isOpen()).isTrue();
    }

    @Test
    void aQueryThatMayHaveMissedALaunchDoesNotCount() {
        long beforeTheLaunch = stream.mark();
        stream.begin();
        long duringTheLaunch = stream.mark();
        stream.end();
        stream.wasIdleAfter(beforeTheLaunch);
        stream.wasIdleAfter(duringTheLaunch);
        assertThat(isOpen()).isFalse();
    }

    @Test
    void aClosedStreamDoesNotKeepItShut() {
        launch(stream);
        stream.leave();
        assertThat(isOpen()).isTrue();
    }

    @Test
    void aLaunchWaitsForTheStepInside() throws Exception {
        FutureTask<Void> launching = new FutureTask<>(stream::begin, null);
        gate.ifQuiet(() -> {
            Thread.ofPlatform().daemon().start(launching);
            assertThatThrownBy(() -> launching.get(50, MILLISECONDS)).isInstanceOf(TimeoutException.class);
        });
        launching.get(10, SECONDS);
        assertThat(isOpen()).isFalse();
    }

    @Test
    void aStepThatThrowsLeavesItOpen() {
        assertThatThrownBy(() -> gate.ifQuiet(() -> {
                    throw new IllegalStateException("no memory");
                }))
                .hasMessage("no memory");
        assertThat(isOpen()).isTrue();
    }

    @Test
    void onlyTheFirstPeGrowsTheReserve() {
        assertThat(gate.claimReserve()).isTrue();
        assertThat(gate.claimReserve()).isFalse();
    }
}
