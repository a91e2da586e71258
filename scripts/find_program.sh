#!/bin/sh
# Usage: find_program.sh chromium|firefox|flatc. Prints its path, and installs it if need be.
# Exits with 3 where this system has no way to install it.
set -eu
on_path() {
  for name in "$@"; do command -v "$name" && exit; done
  return 0
}
from_debian() {
  command -v apt-get >/dev/null || exit 3
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq >&2
  apt-cache show "$1" 2>/dev/null | grep -q ^Version || exit 3
  DEBIAN_FRONTEND=noninteractive $as_root apt-get install -y -qq "$1" >&2
  command -v "${2:-$1}"
}
if [ "$1" = firefox ]; then
  on_path firefox-esr firefox /Applications/Firefox.app/Contents/MacOS/firefox
  from_debian firefox-esr
  exit
fi
if [ "$1" = flatc ]; then
  on_path flatc "$PWD/.tools/flatc/bin/flatc"
  if command -v micromamba >/dev/null; then
    micromamba create -q -y -p "$PWD/.tools/flatc" -c conda-forge flatbuffers >&2
    on_path "$PWD/.tools/flatc/bin/flatc"
  fi
  from_debian flatbuffers-compiler flatc
  exit
fi
on_path chromium chromium-browser google-chrome
if .venv/bin/playwright install --no-shell chromium >/dev/null 2>&1; then
  path=$(.venv/bin/python -c 'from playwright.sync_api import sync_playwright
with sync_playwright() as playwright: print(playwright.chromium.executable_path)')
  # On a bare Linux it lacks system libraries.
  "$path" --version >/dev/null 2>&1 && echo "$path" && exit
fi
from_debian chromium
