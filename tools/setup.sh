# shellcheck shell=bash disable=SC2034 # the lists are for the scripts that read this file
# What try, test, make-deb and CI share: the Debian packages that they need, and the build.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

runtime_packages=(fuse3 tzdata)
# After Debian 12, names such as US/Eastern, which many tables use, have a package of their own.
grep -qs '^12' /etc/debian_version || runtime_packages+=(tzdata-legacy)

build_packages=(
    "${runtime_packages[@]}"
    gcc
    libbrotli-dev
    libbson-dev
    libc6-dev
    libdeflate-dev
    libfuse3-dev
    libjansson-dev
    liblz4-dev
    libpcre2-dev
    libsnappy-dev
    libutf8proc-dev
    libxxhash-dev
    libzstd-dev
    meson
    pkg-config
    zlib1g-dev
)

test_packages=(
    acl
    bindfs
    busybox
    gawk
    jq
    libcmocka-dev
    mawk
    python3-pytest
    ripgrep
    rsync
    tree
    unzip
)

# Installs the packages named, asking for root only if any is missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "Not Debian or Ubuntu: going on with the libraries at hand (see docs/install.md)." >&2
        return
    fi
    local package missing=() sudo=()
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || sudo=(sudo)
    echo "Installing ${missing[*]}"
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null || return
    # fusermount3 cannot unmount without this link, which a system that has never booted lacks.
    [[ -L /etc/mtab || -e /etc/mtab ]] || "${sudo[@]}" ln -sv ../proc/self/mounts /etc/mtab
}

# build FOLDER [MESON_OPTION...]. It configures anew each time, to find newly installed libraries.
build() {
    local folder=$1 again=()
    shift
    [[ ! -f $folder/build.ninja ]] || again=(--reconfigure)
    local messages
    if ! messages=$(meson setup "${again[@]}" "$@" "$folder" "$root" 2>&1); then
        echo "$messages" >&2
        return 1
    fi
    ninja -C "$folder" parquetfs
}
