// usage: delayed_switch HOSTS LATENCY_MICROSECONDS BYTES_PER_SECOND
// An Ethernet switch between the TAP devices port1, port2 and so on, which it makes. A host's address ends in its port's
// number. Each port has that bandwidth in either direction, and each frame takes that latency besides. Unlike netem, it
// needs nothing of the kernel but TAP.
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

namespace {

struct Frame {
    size_t port;
    bool has_crossed;
    std::string bytes;
};

double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

int open_port(int number) {
    ifreq request{};
    request.ifr_flags = IFF_TAP | IFF_NO_PI;
    snprintf(request.ifr_name, IFNAMSIZ, "port%d", number);
    int file = open("/dev/net/tun", O_RDWR | O_NONBLOCK);
    if (file < 0 || ioctl(file, TUNSETIFF, &request) < 0) {
        perror("delayed_switch: /dev/net/tun");
        exit(1);
    }
    return file;
}

}  // namespace

int main(int count, char** arguments) {
    if (count != 4) return 2;
    double latency = atof(arguments[2]) / 1e6, rate = atof(arguments[3]);
    std::vector<pollfd> ports;
    for (int number = 1; number <= atoi(arguments[1]); number++) ports.push_back({open_port(number), POLLIN, 0});
    std::vector<double> in_free(ports.size()), out_free(ports.size());
    std::multimap<double, Frame> due;
    char buffer[1 << 16];
    while (true) {
        double pause = due.empty() ? 1 : std::clamp(due.begin()->first - now(), 0.0, 1.0);
        timespec limit{(time_t)pause, (long)((pause - (time_t)pause) * 1e9)};
        ppoll(ports.data(), ports.size(), &limit, nullptr);
        for (size_t from = 0; from < ports.size(); from++) {
            for (ssize_t size; ports[from].revents && (size = read(ports[from].fd, buffer, sizeof buffer)) > 0;) {
                double enters = std::max(in_free[from], now());
                in_free[from] = enters + size / rate;
                for (size_t to = 0; to < ports.size(); to++) {
                    bool is_for_all = buffer[0] & 1;
                    if (is_for_all ? to != from : (unsigned char)buffer[5] == to + 1) {
                        due.emplace(enters + latency, Frame{to, false, std::string(buffer, size)});
                    }
                }
            }
        }
        while (!due.empty() && due.begin()->first <= now()) {
            auto next = due.extract(due.begin());
            Frame& frame = next.mapped();
            if (frame.has_crossed) {
                if (write(ports[frame.port].fd, frame.bytes.data(), frame.bytes.size()) < 0) continue;  // the port is down
            } else {
                next.key() = out_free[frame.port] = std::max(out_free[frame.port], next.key()) + frame.bytes.size() / rate;
                frame.has_crossed = true;
                due.insert(std::move(next));
            }
        }
    }
}
