package org.oshmem.transfer.ibgda;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.ShmemException;

/** The choice of a port and of its address, on the devices that {@code software_fabric.h} describes. */
public abstract class PortChecks {
    private final Library nic;
    private final Mlx5 mlx5;
    private final BiConsumer<String, String> environment;

    /** Takes the software NIC's file, and what sets a variable of this process. */
    protected PortChecks(String file, BiConsumer<String, String> environment) {
        this.nic = Library.load(file);
        this.mlx5 = new Mlx5(file);
        this.environment = environment;
    }

    /** Adds a PCI device to a pretended sysfs, and the link by which it is found. */
    public static void plug(Path sysfs, String link, String place, int numaNode) throws IOException {
        Path device = Files.createDirectories(sysfs.resolve("devices").resolve(place));
        Files.writeString(device.resolve("numa_node"), numaNode + "\n");
        Files.createDirectories(sysfs.resolve(link).getParent());
        Files.createSymbolicLink(sysfs.resolve(link), device);
    }

    private List<Port> usable(String devices, String wanted, int gidIndex, String range) {
        environment.accept("SOFTWARE_NIC_DEVICES", devices);
        try (Ports ports = new Ports(nic, mlx5::supports, PortList.parse(wanted), new GidChoice(gidIndex, range))) {
            return ports.usable();
        }
    }

    private static String takenInTurn(List<Port> ports, String gpu, int pes) {
        return IntStream.range(0, pes)
                .mapToObj(turn -> PciTree.nearest(ports, gpu, turn))
                .map(port -> port.device() + ":" + port.number())
                .collect(joining(" "));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "a/down b/foreign c/ib d/ib|''|c:1 d:1 c:1 d:1",
                "a/down/ib b/ib/ib|''|a:2 b:1 b:2 a:2",
                "a/roce b/roce c/ib|''|c:1 c:1 c:1 c:1",
                "a/roce,bare b/roce,ipv6 c/roce d/roce|''|c:1 d:1 c:1 d:1",
                "a/roce,bare b/roce,ipv6|''|b:1 b:1 b:1 b:1",
                "a/roce b/roce c/ib|a, b|a:1 b:1 a:1 b:1",
                "a/ib/ib a1/ib b/ib/ib|a:2,b|a:2 b:1 b:2 a:2",
                "a/ib/ib a1/ib b/ib/ib|^a,b:1|a1:1 b:2 a1:1 b:2"
            })
    void pesTakeOnlySuitablePortsInTurn(String devices, String wanted, String taken) {
        assertThat(takenInTurn(usable(devices, wanted, -1, ""), "0000:1b:00.0", 4))
                .isEqualTo(taken);
    }

    @Test
    void aSwitchIsNearerThanARootComplexAndThatThanANumaNode(@TempDir Path sysfs) throws IOException {
        plug(sysfs, "bus/pci/devices/gpu", "pci1/root/switch/gpu", 1);
        plug(sysfs, "class/infiniband/socket/device", "pci0/nic", 0);
        plug(sysfs, "class/infiniband/node/device", "pci10/root/switch/nic", 1);
        plug(sysfs, "class/infiniband/root/device", "pci1/other/nic", 1);
        plug(sysfs, "class/infiniband/left/device", "pci1/root/switch/left", 1);
        plug(sysfs, "class/infiniband/right/device", "pci1/root/switch/right", 1);
        environment.accept("SOFTWARE_NIC_SYSFS", sysfs.toString());
        List<Port> ports = usable("hidden/ib socket/ib node/ib root/ib left/ib right/ib", "", -1, "");
        assertThat(IntStream.rangeClosed(1, 6).mapToObj(count -> takenInTurn(ports.subList(0, count), "gpu", 2)))
                .containsExactly(
                        "hidden:1 hidden:1",
                        "socket:1 socket:1",
                        "node:1 node:1",
                        "root:1 root:1",
                        "left:1 left:1",
                        "left:1 right:1");
    }

    @ParameterizedTest
    @CsvSource({
        "ib,-1,'',0,InfiniBand",
        "roce,-1,'',7,RoCE v2 over IPv4",
        "roce+ipv6,-1,'',5,RoCE v2 over IPv6",
        "roce+bare,-1,'',1,RoCE v2 over IPv6",
        "roce,-1,192.168.0.0/21,9,RoCE v2 over IPv4",
        "roce,-1,fd00::/8,5,RoCE v2 over IPv6",
        "roce,6,'',6,RoCE v1"
    })
    void theGidIsChosenByItsTypeEvenWhereVerbsCannotTellIt(
            String traits, int wanted, String range, int index, String protocol) {
        for (String options : List.of("", "untyped")) {
            environment.accept("SOFTWARE_NIC", options);
            Port port = usable("a/" + traits, "", wanted, range).getFirst();
            assertThat(port.gidIndex()).isEqualTo(index);
            assertThat(port.endpoint().protocol()).hasToString(protocol);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "a/down/down b/foreign c/ib|^c|-1|''|a: its port 1 is not active, a: its port 2 is not active, b is no mlx5 NIC, c is ruled out",
                "a/ib|a:2|-1|''|a: its port 1 is ruled out by transfer_ibgda_device",
                "a/roce|''|2|''|a: its port 1 has no address at GID index 2",
                "a/roce|''|200|''|a: its port 1 has no address at GID index 200",
                "a/roce b/ib|''|-1|192.168.0.0/22|a: its port 1 has no address in 192.168.0.0/22, b: its port 1 has no address in",
                "a/ib|a:0|-1|''|transfer_ibgda_device: \"a:0\" is not a device or a port",
                "a/ib|a,|-1|''|transfer_ibgda_device: \"\" is not a device or a port",
                "a/ib|a,^b|-1|''|transfer_ibgda_device: \"^b\" is not a device or a port",
                "a/roce|''|-1|10.1.0.0|transfer_ibgda_address_range: \"10.1.0.0\" is not a network",
                "a/roce|''|-1|10.1.0.0/33|transfer_ibgda_address_range: \"10.1.0.0/33\" is not a network",
                "a/roce|''|-1|storage/8|transfer_ibgda_address_range: \"storage/8\" is not a network"
            })
    void whenNoPortWillDoTheMessageSaysWhy(String devices, String wanted, int gidIndex, String range, String message) {
        assertThatThrownBy(() -> usable(devices, wanted, gidIndex, range))
                .isInstanceOf(ShmemException.class)
                .hasMessageStartingWith(message);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "ib|roce|it took a:1 (InfiniBand), but PE 5 took a port on RoCE v2 over IPv4",
                "roce|roce,ipv6|it took a:1 (RoCE v2 over IPv4), but PE 5 took a port on RoCE v2 over IPv6",
                "ib|ib,subnet|it took a:1 (InfiniBand), but PE 5 took a port in another subnet"
            })
    void portsOfDifferentFabricsAreNotConnected(String own, String theirs, String message) {
        ByteBuffer sent = ByteBuffer.allocate(Endpoint.BYTES);
        usable("b/" + theirs, "", -1, "").getFirst().endpoint().writeTo(sent);
        Port port = usable("a/" + own, "", -1, "").getFirst();
        assertThatThrownBy(() -> port.checkReaches(5, Endpoint.read(sent.flip())))
                .hasMessageStartingWith(message);
    }
}
