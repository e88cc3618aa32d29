// The devices and ports of software_nic.cpp, and the fabric between them.
//
// SOFTWARE_NIC_DEVICES lists the devices, such as "a/ib b/down/roce,ipv6": a name, then the traits of each port.
//   ib, roce   the link layer                     grh      it demands a global route header
//   down       it is not active                   island   it is cabled to nothing
//   foreign    its device is no mlx5              subnet   it is in a second InfiniBand subnet
//   ipv6       it has no IPv4 address             bare     it has only its link-local address
// SOFTWARE_NIC_SYSFS stands for /sys. In SOFTWARE_NIC, class=N, level=N and pkey=N are what the fabric lets through.
#pragma once

#include <arpa/inet.h>
#include <infiniband/mlx5dv.h>

#include <cstdlib>
#include <cstring>
#include <cstdio>

namespace {

using u64 = uint64_t;

const char* variable(const char* name, const char* otherwise) { return getenv(name) && *getenv(name) ? getenv(name) : otherwise; }
const char* option(const char* name) { return strstr(variable("SOFTWARE_NIC", ""), name); }
u64 number(const char* name, u64 otherwise) { return option(name) ? strtoull(option(name) + strlen(name), nullptr, 10) : otherwise; }

struct Port {
    static constexpr uint32_t GIDS = 12;

    char traits[64];
    uint16_t lid;

    bool is(const char* trait) const { return strstr(traits, trait); }

    // On RoCE each address has an entry for v1 and then one for v2. Entries 2 and 3 are those of a deleted address.
    bool find_gid(uint32_t index, ibv_gid_entry& entry) const {
        const char* networks[] = {"fe80::%d", nullptr, "fd00::%d", "::ffff:10.1.0.%d", "::ffff:192.168.7.%d", nullptr};
        entry = {};
        if (index >= (!is("roce") ? 1 : is("bare") ? 2 : is("ipv6") ? 6 : GIDS) || !networks[index / 2]) return false;
        char text[64];
        snprintf(text, sizeof text, is("subnet") ? "fe80:0:0:1::%d" : networks[index / 2], lid);
        entry.gid_index = index;
        entry.gid_type = !is("roce") ? IBV_GID_TYPE_IB : index % 2 ? IBV_GID_TYPE_ROCE_V2 : IBV_GID_TYPE_ROCE_V1;
        return inet_pton(AF_INET6, text, entry.gid.raw) == 1;
    }
};

struct Device : ibv_device {
    Port ports[2];
    int port_count;
};

// They are never freed, as an open device outlives its list.
ibv_device** list_devices(int& count) {
    ibv_device** list = new ibv_device*[32]();
    char *text = strdup(variable("SOFTWARE_NIC_DEVICES", "software_0/ib")), *rest = text;
    for (count = 0; char* words = strsep(&rest, " "); count++) {
        Device* device = new Device();
        snprintf(device->name, sizeof device->name, "%s", strsep(&words, "/"));
        snprintf(device->ibdev_path, sizeof device->ibdev_path, "%s/class/infiniband/%s", variable("SOFTWARE_NIC_SYSFS", "/sys"), device->name);
        while (char* traits = strsep(&words, "/")) {
            Port& port = device->ports[device->port_count++];
            snprintf(port.traits, sizeof port.traits, "%s", traits);
            port.lid = 2 * count + device->port_count;
        }
        list[count] = device;
    }
    free(text);
    return list;
}

// One end of a connection, as ibv_modify_qp has set it.
struct Path {
    const Port* port = nullptr;
    uint16_t pkey_index = 0;
    ibv_ah_attr to{};

    // What the kernel checks.
    bool is_valid() const {
        ibv_gid_entry source;
        return to.is_global ? port->find_gid(to.grh.sgid_index, source) : !port->is("roce") && !port->is("grh");
    }

    // Whether packets arrive. The Ethernet is routed: it carries RoCE v2, and no link-local addresses.
    bool reaches(const Path& other) const {
        if (!other.port || port->is("roce") != other.port->is("roce") || port->is("subnet") != other.port->is("subnet") ||
            port->is("island") || other.port->is("island") || pkey_index != number("pkey=", 0) || to.sl != number("level=", 0)) {
            return false;
        }
        if (!port->is("roce") && to.dlid != other.port->lid) return false;
        if (!to.is_global) return !other.port->is("grh");
        ibv_gid_entry theirs;
        return other.port->find_gid(other.to.grh.sgid_index, theirs) && memcmp(&theirs.gid, &to.grh.dgid, sizeof theirs.gid) == 0 &&
               to.grh.traffic_class == number("class=", 0) && to.grh.hop_limit > 1 &&
               (!port->is("roce") || (theirs.gid_type == IBV_GID_TYPE_ROCE_V2 && theirs.gid.raw[0] != 0xfe));
    }
};

}  // namespace
