package org.oshmem.transfer.ibgda;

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
            .help("The NIC, such as mlx5_0. If empty, a host's PEs take its mlx5 NICs in turn.");
    private static final Param<Integer> GID_INDEX = Param.integer("gid_index", -1)
            .range(-1, 255)
            .level(Level.USER_DETAIL)
            .help("The port's GID. With -1, the first on InfiniBand, and on RoCE the last for an IPv4 address.");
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
        return List.of(PRIORITY, ENABLE, DEVICE, GID_INDEX, DEPTH, VERBS, MLX5);
    }

    @Override
    public DeviceCode deviceCode() {
        return new HeaderPart(
                KernelSource.texts(
                        IbgdaComponent.class::getResourceAsStream,
                        "oshmem_ibgda.cuh",
                        "oshmem_send_queue.cuh",
                        "oshmem_wqe.cuh"),
                "oshmem_transfer_ibgda_1");
    }

    @Override
    public Map<String, Supplier<String>> probes(Settings settings) {
        return Map.of("IBGDA", () -> {
            try (Nic nic = open(settings, 0)) {
                return nic.name + " is an mlx5 NIC with an active port";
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
            Nic nic = open(settings, (int)
                    IntStream.range(0, job.myPe()).filter(job::sharesHost).count());
            try {
                return new Ibgda(context, nic, new Mlx5(settings.get(MLX5)), settings.get(DEPTH));
            } catch (ShmemException e) {
                nic.close();
                throw e;
            }
        });
    }

    private static Nic open(Settings settings, int turn) {
        Library verbs = Library.load(settings.get(VERBS));
        Mlx5 mlx5 = new Mlx5(settings.get(MLX5));
        return Nic.open(
                verbs,
                settings.get(DEVICE),
                device -> mlx5.supports(device) ? null : "is no mlx5 NIC",
                turn,
                settings.get(GID_INDEX));
    }
}
