#!/bin/sh
# Packs Forepeak and every wheel that it needs, for a ship's computer that has no internet.
# Usage: systemd/bundle.sh [aarch64|x86_64] [the Python version aboard]
set -eu

arch=${1:-aarch64}
python_version=${2:-3.11}
case $arch in
    aarch64 | x86_64) ;;
    *) echo "The architecture must be aarch64 or x86_64, as \`uname -m\` prints it aboard." >&2; exit 2 ;;
esac

cd "$(dirname "$0")/.."
name=forepeak-$arch-python$python_version
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
wheels=$work/$name/wheels

# Wheels for glibc 2.28 or older run on Debian 10, Ubuntu 20.04, RHEL 8 and all since. pip takes each tag literally.
platforms="--platform manylinux2014_$arch"
for minor in $(seq 17 28); do
    platforms="$platforms --platform manylinux_2_${minor}_$arch"
done

python3 -m pip wheel --quiet --no-deps --wheel-dir "$work" .
python3 -m pip download --quiet --dest "$wheels" --only-binary :all: --python-version "$python_version" $platforms \
    "$(ls "$work"/forepeak-*.whl)[mqtt]" pip
sed "s/@ARCH@/$arch/; s/@PYTHON@/$python_version/" systemd/install.sh > "$work/$name/install.sh"
chmod +x "$work/$name/install.sh"

mkdir -p dist
tar --create --gzip --owner=0 --group=0 --file "dist/$name.tar.gz" --directory "$work" "$name"
echo "dist/$name.tar.gz"
