# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Installs those of these Debian packages that are missing.
install_packages() {
  local missing=() package sudo=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so make sure that you have the like of: $*" >&2
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# build PRESET [TARGET...]
build() {
  local preset=$1
  install_packages g++ cmake ninja-build pkgconf libboost1.81-dev libcli11-dev libfmt-dev libhwy-dev libpcre2-dev \
    libexpat1-dev libsimdjson-dev libsqlite3-dev libsqlitecpp-dev libssl-dev prometheus-cpp-dev zlib1g-dev \
    libgtest-dev libgmock-dev libbenchmark-dev
  cmake --preset "$preset" | grep 'Updraft:' >&2
  cmake --build --preset "$preset" --parallel "$(nproc)" --target "${@:2}" >&2
}
