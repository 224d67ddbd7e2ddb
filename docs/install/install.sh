#!/bin/sh
# Installs the orvima command for this user: sh install.sh SOURCE [EXTRAS]
# SOURCE is a checkout, a wheel or a git URL. EXTRAS is a list such as vision,compute, or all.
set -eu

fail() {
    echo "install.sh: $1" >&2
    exit "${2:-1}"
}

python_before() {
    for each in python3 python3.15 python3.14 python3.13 python3.12 python3.11; do
        "$each" -c "import sys; sys.exit(not (3, 11) <= sys.version_info < (3, $1))" 2>/dev/null && echo "$each" && return
    done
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

# The first Python for which an extra lacks a wheel: `voice` cannot listen there, and a Mac is the first to lack one.
too_new=99
case ,${2:-}, in
*,voice,* | *,all,* | *,vision,*) too_new=$([ "$(uname)" = Darwin ] && echo 14 || echo 15) ;;
esac

if command -v uv >/dev/null; then
    # On an older system, these come from the last release that has a wheel for it.
    uv tool install --quiet --force --reinstall-package orvima --compile-bytecode --python ">=3.11,<3.$too_new" \
        --no-build-package av --no-build-package opencv-python-headless "$wanted"
    bin=$(uv tool dir --bin)
else
    python=$(python_before "$too_new" || python_before 99) ||
        fail "Orvima needs Python 3.11 or later, or uv. Install either, and run this again."
    venv=${XDG_DATA_HOME:-$HOME/.local/share}/orvima
    bin=${XDG_BIN_HOME:-$HOME/.local/bin}
    # An environment that another Python made is of no use to this one.
    afresh=$([ "$("$venv/bin/python" -V 2>/dev/null)" = "$("$python" -V)" ] || [ ! -e "$venv/pyvenv.cfg" ] || echo --clear)
    "$python" -m venv $afresh "$venv" >&2 || fail "$python cannot make a virtual environment. On Debian, install python3-venv."
    # A newer source can have the same version number, which pip would skip.
    again=$([ -e "$venv/bin/orvima" ] && echo --force-reinstall || true)
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --prefer-binary $again "$wanted"
    mkdir -p "$bin"
    ln -sf "$venv/bin/orvima" "$bin/orvima"
fi

echo "Installed $("$bin/orvima" --version) as $bin/orvima"
case ":$PATH:" in
*":$bin:"*) ;;
*) echo "Add $bin to your PATH." ;;
esac
echo "Next: orvima demo, then orvima install CLIENT"
