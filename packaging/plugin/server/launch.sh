#!/bin/sh
# Starts the binary beside this script, or else an installed one. It downloads nothing.
# Hosts run it through /bin/sh, because they may unpack an archive without run bits.

# A host that leaves the placeholder as it is still gives the project's folder as a variable.
# shellcheck disable=SC2016
if [ "${PICO_WORKSPACE-}" = '${CLAUDE_PROJECT_DIR}' ]; then
  export PICO_WORKSPACE="${CLAUDE_PROJECT_DIR-}"
fi

bundled="${0%/*}/pico-ai-bridge"
if [ -f "$bundled" ]; then
  [ -x "$bundled" ] || /bin/chmod u+x "$bundled"
  # An archive holds one platform's binary, which may not be this machine's.
  if "$bundled" --version >/dev/null 2>&1 </dev/null; then
    exec "$bundled" "$@"
  fi
  echo "pico-ai-bridge: the bundled binary does not run here; it may be for another platform." >&2
fi

# A desktop app's PATH is minimal, so the usual places are tried as well.
for installed in "$(command -v pico-ai-bridge)" "${CARGO_HOME:-$HOME/.cargo}/bin/pico-ai-bridge" \
  "$HOME/.local/bin/pico-ai-bridge" /opt/homebrew/bin/pico-ai-bridge /usr/local/bin/pico-ai-bridge; do
  if [ -x "$installed" ]; then
    exec "$installed" "$@"
  fi
done

printf '%s\n' \
  "pico-ai-bridge: no binary was found. Get one in either way, then restart Claude:" \
  "  1. From a release: unpack pico-ai-bridge-VERSION-PLATFORM.tar.gz, and move pico-ai-bridge to ~/.local/bin/." \
  "  2. With Rust: cargo install --locked --git URL, where URL is the repository that this plugin came from." >&2
exit 127
