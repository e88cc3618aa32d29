package org.oshmem.mca;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParamTest {
    @ParameterizedTest
    @CsvSource({
        "0,0",
        "4096,4096",
        "4k,4096",
        "4KB,4096",
        "4 KiB,4096",
        "0x10,16",
        "1.5g,1610612736",
        ".5m,524288",
        "3.1M,3250586",
        "1t,1099511627776",
        "' 8 ',8",
        "07,7"
    })
    void readsSizes(String text, long bytes) {
        assertThat(Param.size("s", 0).parse(text)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "abc", "-1", "1x", "1kk", "1e3", "1,5", "010", "9999999t", "."})
    void refusesWhatIsNoSize(String text) {
        assertThatThrownBy(() -> Param.size("s", 0).parse(text)).isInstanceOf(IllegalArgumentException.class);
    }

    @ParameterizedTest
    @CsvSource({
        "true,true",
        "YES,true",
        "t,true",
        "On,true",
        "enabled,true",
        "2,true",
        "0,false",
        "No,false",
        "disabled,false",
        "off,false"
    })
    void readsBooleans(String text, boolean value) {
        assertThat(Param.bool("b", !value).parse(text)).isEqualTo(value);
    }

    @ParameterizedTest
    @CsvSource({
        "abc,is not a whole number",
        "1.5,is not a whole number",
        "4g,does not fit in 32 bits",
        "101,is not in the range -1 to 100",
        "010,octal"
    })
    void saysWhyAnIntegerIsRefused(String text, String why) {
        assertThatThrownBy(() -> Param.priority(1).parse(text)).hasMessageContaining(why);
    }

    @Test
    void aNegativePriorityDeclines() {
        assertThat(Offer.of(-1, () -> "x").isDeclined()).isTrue();
        assertThat(Offer.of(0, () -> "x").take()).isEqualTo("x");
    }
}
