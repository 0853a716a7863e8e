# shellcheck shell=bash
# Shared by the other scripts: makes sure that the tools and system packages they need are there.

fail() {
  echo "$*" >&2
  exit 2
}

# Whether the first version is at least the second.
at_least() {
  [ "$(printf '%s\n' "$2" "$1" | sort -t. -k1,1n -k2,2n -k3,3n | head -n 1)" = "$2" ]
}

need_rust() {
  command -v cargo >/dev/null || fail "Rust is missing. Install it from https://rustup.rs, then try again."
  at_least "$(rustc --version | cut -d' ' -f2)" 1.95.0 ||
    fail "Rehearsal needs Rust 1.95 or later. Run 'rustup update', then try again."
}

need_node() {
  command -v npm >/dev/null || fail "Node.js is missing. Install it from https://nodejs.org, then try again."
  at_least "$(node --version | tr -d v)" 20.19.0 ||
    fail "Rehearsal needs Node.js 20.19 or later. Upgrade it, then try again."
}

# Says what is about to be installed, and asks first when a person is there to answer.
confirm_install() {
  echo "This needs to install: $*" >&2
  if [ -t 0 ] && [ -z "${CI:-}" ]; then
    read -r -p "Install now? [Y/n] " answer
    case "$answer" in "" | [Yy]*) ;; *) fail "Nothing was installed." ;; esac
  fi
}

# Takes Debian package names. On macOS, Apple's command line tools stand in for all of them.
need_packages() {
  if [ "$(uname)" = Darwin ]; then
    xcode-select -p >/dev/null 2>&1 && return
    confirm_install "Apple's command line tools"
    xcode-select --install
    fail "Try again once Apple's installer has finished."
  fi
  if ! command -v apt-get >/dev/null; then
    echo "Going on as if this system has its own equivalents of: $*" >&2
    return
  fi

  local package missing=() as_root=(env)
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  confirm_install "${missing[*]}"
  if [ "$(id -u)" -ne 0 ]; then
    command -v sudo >/dev/null || fail "Ask an administrator to run: apt-get install ${missing[*]}"
    as_root=(sudo env)
  fi
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

need_command_line_tools() {
  need_rust
  need_packages build-essential ca-certificates
}

need_desktop_tools() {
  need_rust
  need_node
  need_packages build-essential ca-certificates pkg-config libwebkit2gtk-4.1-dev libdbus-1-dev
}
