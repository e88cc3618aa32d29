package org.oshmem.scoll.nccl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.GpuPort;
import org.oshmem.spi.GpuTeam;

/** NCCL refuses two ranks on one GPU of one host. Asking it would take a second, so this finds out beforehand. */
final class Seat {
    private Seat() {}

    /** Returns null unless two members are known to share a GPU. Collective. */
    static @Nullable String findShared(GpuTeam team) {
        List<byte[]> seats = team.allGather(own(team).getBytes(UTF_8));
        Map<String, Integer> firstOnSeat = new HashMap<>();
        for (int member = 0; member < seats.size(); member++) {
            Integer other = firstOnSeat.putIfAbsent(new String(seats.get(member), UTF_8), member);
            if (other != null && seats.get(member).length != 0) {
                return "PE " + team.group().worldPe(other) + " and PE "
                        + team.group().worldPe(member) + " share a GPU, which NCCL refuses";
            }
        }
        return null;
    }

    /** This PE's host, as NCCL tells hosts apart, and its GPU. It is empty if NCCL must decide for itself. */
    private static String own(GpuTeam team) {
        GpuKernels kernels = team.gpu().kernels();
        GpuPort port = kernels == null ? null : kernels.port();
        String gpu = port == null ? null : port.pciAddress();
        if (gpu == null || "1".equals(System.getenv("NCCL_MULTI_RANK_GPU_ENABLE"))) {
            return "";
        }
        try {
            String host = System.getenv("NCCL_HOSTID");
            return gpu + (host != null ? host : kernelValue("hostname") + kernelValue("random/boot_id"));
        } catch (IOException _) {
            return "";
        }
    }

    private static String kernelValue(String name) throws IOException {
        return Files.readString(Path.of("/proc/sys/kernel", name));
    }
}
