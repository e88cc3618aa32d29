# shellcheck shell=bash
# Installs, finds, builds for and launches the CPU peers. The comparison scripts source it; README.md has its variables.

sources=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
peers=${PEERS:-${XDG_CACHE_HOME:-$HOME/.cache}/oshmem/peers}
oshmem=${OSHMEM:-$sources/../../bin/oshmem}

say() { echo "${0##*/}: $*" >&2; }

install_intel_mpi() {
    [[ -x $peers/mpich/bin/mpicc ]] || micromamba create -y -q -p "$peers/mpich" -c conda-forge mpich
    [[ -x $peers/impi/bin/mpiexec.hydra ]] || micromamba create -y -q -p "$peers/impi" -c conda-forge impi_rt
    # The package has no headers. Intel MPI keeps MPICH's binary interface, so MPICH's serve.
    [[ -f $peers/impi/include/mpi.h ]] || install -D -m 644 -t "$peers/impi/include" "$peers"/mpich/include/{mpi_proto,mpi}.h
}

# Sets PEER_PREFIXES, unless the user has, to peers that it installs where it can.
install_peers() {
    [[ -z ${PEER_PREFIXES:-} ]] || return 0
    mkdir -p "$peers"
    if ! /usr/bin/oshcc -E -x c - <<<"#include <shmem.h>" &>/dev/null || ! command -v ip >/dev/null; then
        if ((EUID == 0)); then
            apt-get update -qq && apt-get install -y -qq openmpi-bin libopenmpi-dev iproute2 gcc
        else
            say "not root, so Debian's Open MPI is left out"
        fi
    fi
    if command -v micromamba >/dev/null; then
        # With UCX 1.22, OSHMEM's get is 4 to 10 times slower, which would flatter us.
        [[ -x $peers/ompi/bin/oshcc ]] || micromamba create -y -q -p "$peers/ompi" -c conda-forge openmpi=5.0.8 'ucx<1.21'
        install_intel_mpi
    else
        say "no micromamba, so Open MPI 5, MPICH and Intel MPI are left out unless they are in $peers"
    fi
    export PEER_PREFIXES=/usr:$peers/ompi:$peers/mpich:$peers/impi
} >&2

# Launchers listen on every interface, so this runs the script again, with these arguments, on a network that has only
# loopback. PEERS_ISOLATED says whether that was possible.
isolate() {
    [[ -z ${PEERS_ISOLATED:-} ]] || return 0
    local flags=-rn
    ((EUID == 0)) && flags=-n
    if unshare $flags ip link set lo up 2>/dev/null; then
        PEERS_ISOLATED=yes exec unshare $flags bash -c 'ip link set lo up && exec bash "$@"' - "$0" "$@"
    fi
    export PEERS_ISOLATED=no
    say "no private network (it needs unshare and ip), so the launchers keep to loopback but may listen on this host's other addresses"
}

# Sets java and our_jars to those of our command. A checkout builds here, while it still has the network.
find_ours() {
    local home
    "$oshmem" --version >/dev/null
    home=$(dirname "$(realpath "$(command -v "$oshmem")")")/..
    if [[ -x $home/runtime/bin/java ]]; then
        java=$home/runtime/bin/java our_jars=$home/lib/'*'
    else
        java=$("$home/bin/find-jdk")/bin/java our_jars=$home/tools/target/lib/'*'
    fi
}

make_build_folder() {
    build=$(mktemp -d)
    trap 'rm -rf "$build"' EXIT
}

# Makes $build/NAME.jar of each NAME.java.
build_jars() { "$java" -cp "$our_jars" "$sources/BuildJars.java" "$build" "$@"; }

# A peer is one configuration of a library: its name, its interface (mpi, shmem or java), its prefix and its launcher.
peer_names=()
declare -A peer_interface peer_prefix peer_launcher

add_peer() { # name interface prefix launcher...
    [[ $1 =~ $peer_regex ]] || return 0
    peer_names+=("$1")
    peer_interface[$1]=$2 peer_prefix[$1]=$3 peer_launcher[$1]=$(printf '%q ' "${@:4}")
}

# Sets the array mpirun to Open MPI's launcher under a prefix, for $pes processes with a binding.
open_mpi_launcher() { # prefix binding
    mpirun=(env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_oob_tcp_if_include=lo
        PRTE_MCA_prte_if_include=lo OMPI_MCA_btl_tcp_if_include=lo "$1/bin/mpirun" -n "$pes")
    if ((pes > $(nproc))); then
        mpirun+=(--oversubscribe --bind-to none --mca mpi_yield_when_idle 1)
    else
        mpirun+=(--bind-to "$2")
    fi
}

open_mpi_version() { "$1/bin/ompi_info" --version | sed -n 's/^Open MPI v//p'; }

add_open_mpi() {
    local prefix=$1 version btl=tcp,self osc=ucx mpirun
    version=$(open_mpi_version "$prefix")
    open_mpi_launcher "$prefix" core
    if [[ $transport == shm ]]; then
        osc=sm
        [[ $version == 4.* ]] && btl=vader,self || btl=sm,self
    fi
    # OSHMEM's default collectives go through MPI, so they too must be held to the transport.
    local ob1=(--mca pml ob1 --mca btl "$btl")
    local ucx=(--mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any)

    if [[ -x $prefix/bin/oshcc ]]; then
        # Without "memory ^patcher", Debian's 4.1.4 crashes in shmem_finalize.
        # With random addresses, PEs may count their segments differently, and then shmem_init crashes.
        local shmem=(env UCX_TLS="$ucx_tls" setarch -R "${mpirun[@]}" "${ob1[@]}" --mca memory ^patcher)
        # UCX's older protocol engine does a get by memcpy, the newer one by messages; 1.22 needs the newer.
        if [[ $transport == shm && $("$prefix/bin/ucx_info" -v 2>/dev/null) =~ [Vv]ersion[:=]\ ?1\.(1[0-9]|20)\. ]]; then
            shmem=(env UCX_PROTO_ENABLE=n "${shmem[@]}")
        fi
        add_peer "oshmem-$version" shmem "$prefix" "${shmem[@]}"
        add_peer "oshmem-$version-basic" shmem "$prefix" "${shmem[@]}" --mca scoll basic
    fi
    add_peer "ompi-$version" mpi "$prefix" env UCX_TLS="$ucx_tls" "${mpirun[@]}" "${ob1[@]}" --mca osc $osc
    add_peer "ompi-$version-ucx" mpi "$prefix" env UCX_TLS="${ucx_tls/posix/sm}" "${mpirun[@]}" "${ucx[@]}" --mca osc $osc
}

add_mpich() {
    local prefix=$1 version settings=(UCX_TLS="${ucx_tls/posix/sm}") bind=core
    version=$("$prefix/bin/mpichversion" | awk '/Version:/ {print $3}')
    ((pes > $(nproc))) && bind=none settings+=(MPIR_CVAR_ENABLE_HEAVY_YIELD=1)
    [[ $transport == tcp ]] && settings+=(MPIR_CVAR_NOLOCAL=1)
    add_peer "mpich-$version" mpi "$prefix" env "${settings[@]}" "$prefix/bin/mpiexec" -iface lo -n "$pes" -bind-to $bind
}

add_intel_mpi() {
    local prefix=$1 version settings=(I_MPI_FABRICS=shm)
    version=$("$prefix/bin/mpiexec.hydra" --version | sed -n 's/.*Version \([0-9.]*\).*/\1/p')
    [[ $transport == tcp ]] && settings=(I_MPI_FABRICS=ofi FI_PROVIDER=tcp FI_PROVIDER_PATH="$prefix/lib")
    ((pes > $(nproc))) && settings+=(I_MPI_PIN=0 I_MPI_SPIN_COUNT=1 I_MPI_THREAD_YIELD=2)
    # Another MPI's libmpi.so.12 on the library path would be loaded in its place.
    add_peer "impi-$version" mpi "$prefix" env I_MPI_ROOT="$prefix" LD_LIBRARY_PATH="$prefix/lib" "${settings[@]}" \
        "$prefix/bin/mpiexec.hydra" -launcher fork -iface lo -localhost 127.0.0.1 -hosts 127.0.0.1 -n "$pes"
}

# Adds the C peers under PEER_PREFIXES whose names match. Lists those prefixes that are Open MPI in open_mpis.
find_peers() { # pes shm|tcp regex
    pes=$1 transport=$2 peer_regex=$3 open_mpis=()
    local prefixes prefix ucx_tls=tcp,self
    # With tcp in the list UCX polls sockets on every progress call; with cma it prefers a system call to memcpy.
    [[ $transport == shm ]] && ucx_tls=posix,self
    IFS=: read -ra prefixes <<<"$PEER_PREFIXES"
    for prefix in "${prefixes[@]}"; do
        prefix=$(realpath -m "$prefix")
        if [[ -x $prefix/bin/ompi_info ]]; then
            open_mpis+=("$prefix")
            add_open_mpi "$prefix"
        elif [[ -x $prefix/bin/impi_info ]]; then add_intel_mpi "$prefix"
        elif [[ -x $prefix/bin/mpichversion ]]; then add_mpich "$prefix"
        else say "no Open MPI, MPICH or Intel MPI under $prefix"
        fi
    done
}

# Prints the path of a C program built for a peer, and builds it the first time. For an MPI, a program in OpenSHMEM
# gets the shmem.h that is written on MPI's one-sided calls.
built_for() { # peer source
    local prefix=${peer_prefix[$1]} interface=${peer_interface[$1]} cc=${CC:-gcc} compiler libraries=(-lm)
    local program=$build/${prefix//\//_}-$interface-${2//\//_}.out
    if [[ $interface == shmem ]]; then
        compiler=("$prefix/bin/oshcc")
    elif [[ $1 == impi-* ]]; then
        compiler=("$cc" -I"$sources/on-mpi" -I"$prefix/include") libraries+=("$prefix/lib/libmpi.so.12")
    else
        compiler=("$prefix/bin/mpicc" -I"$sources/on-mpi")
    fi
    [[ -x $program ]] || OMPI_CC=$cc OSHMEM_CC=$cc MPICH_CC=$cc "${compiler[@]}" -O3 -march=native "$sources/$2" \
        -o "$program" -Wl,-rpath,"$prefix/lib" "${libraries[@]}" >&2 || return
    echo "$program"
}

with_deadline() { timeout -k 5 "${PEER_TIMEOUT:-300}" "$@" </dev/null; }

launch() { # peer program argument...
    UCX_NET_DEVICES=lo FI_TCP_IFACE=lo UCX_WARN_UNUSED_ENV_VARS=n eval "with_deadline ${peer_launcher[$1]}" '"${@:2}"'
}

# Whether a peer can run a C program: an MPI runs both kinds.
can_run() { [[ ${peer_interface[$1]} == mpi ]] || grep -q '<shmem.h>' "$sources/$2"; }

# Prints a line for each Open MPI that is set to copy large messages twice, which makes it a weaker peer.
note_handicaps() {
    local prefix
    for prefix in "${open_mpis[@]}"; do
        if "$prefix/bin/ompi_info" --parsable --level 9 --param btl vader --param smsc all 2>/dev/null |
            grep -E ':(btl_vader_single_copy_mechanism:value:(none|emulated)|smsc:value:"?(\^.*cma|none))' >/dev/null; then
            echo "This host's settings turn off the single-copy transfers of Open MPI $(open_mpi_version "$prefix")."
        fi
    done
}

# Reads lines of KEY,...,VALUE, and prints each key once, in the order of their first lines, with its median.
medians() {
    awk -F, '
        {
            value = $NF + 0
            sub(/,[^,]*$/, "")
            if (!count[$0]++) order[keys++] = $0
            for (i = count[$0]; i > 1 && sorted[$0, i - 1] > value; i--) sorted[$0, i] = sorted[$0, i - 1]
            sorted[$0, i] = value
        }
        END {
            for (k = 0; k < keys; k++) {
                n = count[order[k]]
                printf "%s,%.9g\n", order[k], (sorted[order[k], int((n + 1) / 2)] + sorted[order[k], int(n / 2) + 1]) / 2
            }
        }'
}
