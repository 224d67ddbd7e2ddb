#!/bin/sh
# Installs the orvima command for this user: sh install.sh SOURCE [EXTRAS]
# SOURCE is a checkout, a wheel or a git URL. EXTRAS is a list such as vision,compute, or all.
set -eu

fail() {
    echo "install.sh: $1" >&2
    exit "${2:-1}"
}

[ $# -ge 1 ] || fail "usage: sh install.sh SOURCE [EXTRAS], where SOURCE is a checkout, a wheel or a git URL" 2
extras=${2:+[$2]}
# An old pip takes no name before a URL that has no host.
named=${2:+orvima$extras @ }
case $1 in
git+* | *://*.whl) wanted="$named$1" ;;
*://*) wanted="${named}git+$1" ;;
*)
    [ -e "$1" ] || fail "there is no file or folder $1" 2
    wanted="$(CDPATH='' cd -- "$(dirname -- "$1")" && pwd)/$(basename -- "$1")$extras"
    ;;
esac

if command -v uv >/dev/null; then
    uv tool install --quiet --force --reinstall-package orvima --compile-bytecode --python '>=3.11' "$wanted"
    bin=$(uv tool dir --bin)
else
    for python in python3 python3.14 python3.13 python3.12 python3.11 ""; do
        [ -n "$python" ] || fail "Orvima needs Python 3.11 or later, or uv. Install either, and run this again."
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
    done
    venv=${XDG_DATA_HOME:-$HOME/.local/share}/orvima
    bin=${XDG_BIN_HOME:-$HOME/.local/bin}
    "$python" -m venv "$venv" >&2 || fail "$python cannot make a virtual environment. On Debian, install python3-venv."
    # A newer source can have the same version number, which pip would skip.
    again=$([ -e "$venv/bin/orvima" ] && echo --force-reinstall || true)
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check $again "$wanted"
    mkdir -p "$bin"
    ln -sf "$venv/bin/orvima" "$bin/orvima"
fi

echo "Installed $("$bin/orvima" --version) as $bin/orvima"
case ":$PATH:" in
*":$bin:"*) ;;
*) echo "Add $bin to your PATH." ;;
esac
echo "Next: orvima demo, then orvima install CLIENT"
