package org.oshmem.runtime.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oshmem.runtime.TestPe;
import org.oshmem.spi.Event;
import org.slf4j.LoggerFactory;

class StatisticsTest {
    /** Returns the lines of the one table that a job logs, with single blanks between the columns. */
    private static List<String> table(int nPes, ObjIntConsumer<Statistics> calls) {
        Logger logger = (Logger) LoggerFactory.getLogger("org.oshmem");
        ListAppender<ILoggingEvent> log = new ListAppender<>();
        log.start();
        logger.addAppender(log);
        logger.setAdditive(false);
        try {
            TestPe.run(nPes, pe -> {
                Statistics statistics = new Statistics();
                calls.accept(statistics, pe.me);
                statistics.log(pe.control());
            });
        } finally {
            logger.setAdditive(true);
            logger.detachAppender(log);
        }
        assertThat(log.list).hasSize(1);
        return log.list.getFirst().getMessage().replaceAll(" +", " ").lines().toList();
    }

    private static Event call(String name, long bytes, long millis) {
        return call(name, "", bytes, millis);
    }

    private static Event call(String name, String algorithm, long bytes, long millis) {
        Map<String, Object> answers = Map.of(
                "name",
                name,
                "algorithm",
                algorithm,
                "bytes",
                bytes,
                "startNanos",
                5L,
                "endNanos",
                5 + millis * 1_000_000);
        return (Event) Proxy.newProxyInstance(
                Event.class.getClassLoader(),
                new Class<?>[] {Event.class},
                (_, method, _) -> answers.get(method.getName()));
    }

    @Test
    void sumsOverPesAndNamesTheOneThatSpentLongest() {
        assertThat(table(3, (statistics, pe) -> {
                    statistics.observe(call("put", 8, 1));
                    statistics.observe(call("put", 16, pe == 1 ? 7 : 1));
                    if (pe == 2) {
                        statistics.observe(call("get", 4, 3));
                    }
                }))
                .startsWith("Statistics, summed over 3 PEs:")
                .endsWith("get 1 4 3.000 3000.000 PE 2", "put 6 72 12.000 2000.000 PE 1");
    }

    @Test
    void eachValueOfAnAlgorithmsParameterHasItsOwnRow() {
        assertThat(table(
                        2,
                        (statistics, pe) ->
                                statistics.observe(call("reduce", "tree/knomial radix=" + (4 << pe), 8, 1))))
                .endsWith(
                        "reduce tree/knomial radix=4 1 8 1.000 1000.000 PE 0",
                        "reduce tree/knomial radix=8 1 8 1.000 1000.000 PE 1");
    }

    @Test
    void rowsThatDoNotFitInOneGatherAllArrive() {
        List<String> lines = table(
                2,
                (statistics, pe) -> IntStream.range(0, pe == 1 ? 200 : 1)
                        .forEach(i -> statistics.observe(call("größe\n" + i, 1, 1))));
        assertThat(lines).hasSize(2 + 200).contains("gr??e?199 1 1 1.000 1000.000 PE 1");
    }
}
