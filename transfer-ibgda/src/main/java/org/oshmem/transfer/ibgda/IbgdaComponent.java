package org.oshmem.transfer.ibgda;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.oshmem.ShmemException;
import org.oshmem.mca.Level;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.DeviceCode;
import org.oshmem.spi.Job;
import org.oshmem.spi.Transfer;
import org.oshmem.spi.TransferComponent;
import org.oshmem.spi.TransferContext;
import org.oshmem.spml.cuda.compile.HeaderPart;
import org.oshmem.spml.cuda.compile.KernelSource;

/** Offers IBGDA, if it is asked for. */
public final class IbgdaComponent implements TransferComponent {
    private static final Param<Integer> PRIORITY = Param.priority(80);
    private static final Param<Boolean> ENABLE = Param.bool(
                    "enable",
                    System.getenv().getOrDefault("NVSHMEM_IB_ENABLE_IBGDA", "").matches("(?i)1|true|yes|on"))
            .level(Level.USER_DETAIL)
            .sameOnAllPes()
            .help(
                    "Lets kernels drive an mlx5 NIC themselves. Also on if NVSHMEM_IB_ENABLE_IBGDA is. It has never run on a NIC.");
    private static final Param<String> DEVICE = Param.string("device", "")
            .level(Level.USER_DETAIL)
            .help(
                    "The ports that PEs may take, such as mlx5_0,mlx5_2:2, or after a ^ those that they may not. Each PE takes the nearest to its GPU.");
    private static final Param<Integer> GID_INDEX = Param.integer("gid_index", -1)
            .range(-1, 255)
            .level(Level.USER_DETAIL)
            .help(
                    "The port's GID. With -1, the first on InfiniBand, and on RoCE the first of RoCE v2, with IPv4 before IPv6.");
    private static final Param<String> ADDRESS_RANGE = Param.string("address_range", "")
            .level(Level.USER_DETAIL)
            .help("On RoCE, the network that the port's address must be in, such as 10.1.0.0/16 or fd00::/8.");
    private static final Param<Integer> TRAFFIC_CLASS = Param.integer("traffic_class", 0)
            .range(0, 255)
            .level(Level.USER_DETAIL)
            .help("The packets' traffic class. On RoCE it should be the one that the site has made lossless.");
    private static final Param<Integer> SERVICE_LEVEL = Param.integer("service_level", 0)
            .range(0, 15)
            .level(Level.USER_DETAIL)
            .help("The packets' service level.");
    private static final Param<Integer> PKEY_INDEX = Param.integer("pkey_index", 0)
            .range(0, 65535)
            .level(Level.USER_DETAIL)
            .help("The InfiniBand partition, as an index into the port's table of partition keys.");
    private static final Param<Integer> DEPTH =
            Param.integer("depth", 256).range(8, 8192).level(Level.TUNER_DETAIL).help("Requests in flight to each PE.");
    private static final Param<String> VERBS = Param.string("verbs_library", "libibverbs.so.1")
            .level(Level.USER_DETAIL)
            .help("The file of libibverbs.");
    private static final Param<String> MLX5 = Param.string("mlx5_library", "libmlx5.so.1")
            .level(Level.USER_DETAIL)
            .help("The file of libmlx5.");

    /** For {@link ServiceLoader}. */
    public IbgdaComponent() {}

    @Override
    public String name() {
        return "ibgda";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(
                PRIORITY,
                ENABLE,
                DEVICE,
                GID_INDEX,
                ADDRESS_RANGE,
                TRAFFIC_CLASS,
                SERVICE_LEVEL,
                PKEY_INDEX,
                DEPTH,
                VERBS,
                MLX5);
    }

    @Override
    public DeviceCode deviceCode() {
        return new HeaderPart(
                KernelSource.texts(
                        IbgdaComponent.class::getResourceAsStream,
                        "oshmem_ibgda.cuh",
                        "oshmem_ibgda_state.cuh",
                        "oshmem_send_queue.cuh",
                        "oshmem_wqe.cuh"),
                "oshmem_transfer_ibgda_1");
    }

    @Override
    public Map<String, Supplier<String>> probes(Settings settings) {
        return Map.of("IBGDA", () -> {
            try (Ports ports = ports(settings)) {
                return "it may take "
                        + ports.usable().stream().map(Port::toString).collect(joining(", "));
            }
        });
    }

    @Override
    public Offer<Function<TransferContext, Transfer>> query(Settings settings) {
        if (!settings.get(ENABLE)) {
            return Offer.decline("transfer_ibgda_enable is not set");
        }
        return Offer.of(settings.get(PRIORITY), () -> context -> {
            Job job = context.job();
            int turn =
                    (int) IntStream.range(0, job.myPe()).filter(job::sharesHost).count();
            Nic nic;
            try (Ports ports = ports(settings)) {
                nic = ports.open(PciTree.nearest(ports.usable(), context.gpu().pciAddress(), turn));
            }
            try {
                Connection.Service service = new Connection.Service(
                        settings.get(TRAFFIC_CLASS), settings.get(SERVICE_LEVEL), settings.get(PKEY_INDEX));
                return new Ibgda(context, nic, new Mlx5(settings.get(MLX5)), settings.get(DEPTH), service);
            } catch (ShmemException e) {
                nic.close();
                throw e;
            }
        });
    }

    private static Ports ports(Settings settings) {
        return new Ports(
                Library.load(settings.get(VERBS)),
                new Mlx5(settings.get(MLX5))::supports,
                PortList.parse(settings.get(DEVICE)),
                new GidChoice(settings.get(GID_INDEX), settings.get(ADDRESS_RANGE)));
    }
}
