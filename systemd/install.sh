#!/bin/sh
# Installs or upgrades Forepeak from the wheels beside this script, with no network. bundle.sh fills in the two names.
# Usage: sudo ./install.sh [FOLDER]
set -eu

arch=@ARCH@
python=python@PYTHON@
folder=${1:-/opt/forepeak}
wheels=$(dirname "$0")/wheels

if [ "$(uname -m)" != "$arch" ] || ! command -v "$python" > /dev/null; then
    echo "This bundle is for $arch with $python, and this is $(uname -m) with $(python3 --version)." >&2
    exit 1
fi

umask 022
# Debian leaves pip out of its Python, so the bundle brings its own, which runs straight from its wheel.
"$python" -m venv --without-pip "$folder"
"$folder/bin/python" "$(ls "$wheels"/pip-*.whl)/pip" install --quiet --no-index --force-reinstall "$wheels"/*.whl
sync
echo "Installed. Find the transponder with: sudo $folder/bin/forepeak doctor"
