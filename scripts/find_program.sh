#!/bin/sh
# Usage: find_program.sh chromium|firefox|webkit|xvfb|flatc. Prints its path.
# What is missing is fetched, but as a system package only with CI or INSTALL_SYSTEM_PACKAGES set
# to true or 1. Exits with 3 where the program cannot be had.
set -eu
on_path() {
  for name in "$@"; do command -v "$name" && exit; done
  return 0
}
may_install() {
  case "${INSTALL_SYSTEM_PACKAGES:-${CI:-}}" in true | 1) return 0 ;; esac
  return 1
}
absent() {
  echo "This system does not offer Debian's $1." >&2
  exit 3
}
from_debian() {
  if ! may_install; then
    echo "Install Debian's $1, or set INSTALL_SYSTEM_PACKAGES=1 to let the tests do so." >&2
    exit 3
  fi
  command -v apt-get >/dev/null || absent "$1"
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq >&2
  apt-cache show "$1" 2>/dev/null | grep -q ^Version || absent "$1"
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 \
    install -y -qq "$1" >&2
  command -v "${2:-$1}"
}
case "$1" in
chromium)
  on_path chromium chromium-browser google-chrome
  if .venv/bin/playwright install --no-shell chromium >/dev/null 2>&1; then
    path=$(.venv/bin/python -c 'from playwright.sync_api import sync_playwright
with sync_playwright() as playwright: print(playwright.chromium.executable_path)')
    # On a bare Linux it lacks system libraries.
    "$path" --version >/dev/null 2>&1 && echo "$path" && exit
  fi
  from_debian chromium
  ;;
firefox)
  on_path firefox-esr firefox /Applications/Firefox.app/Contents/MacOS/firefox
  from_debian firefox-esr
  ;;
webkit)
  on_path WebKitWebDriver
  from_debian webkit2gtk-driver WebKitWebDriver
  ;;
xvfb)
  on_path Xvfb
  from_debian xvfb Xvfb
  ;;
flatc)
  on_path flatc "$PWD/.tools/flatc/bin/flatc"
  if command -v micromamba >/dev/null; then
    micromamba create -q -y -p "$PWD/.tools/flatc" -c conda-forge flatbuffers >&2
    on_path "$PWD/.tools/flatc/bin/flatc"
  fi
  from_debian flatbuffers-compiler flatc
  ;;
esac
