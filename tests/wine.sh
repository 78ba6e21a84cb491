#!/usr/bin/env bash
# Runs pytest with Windows' CPython under Wine. Use it through `make test-wine`.
set -euo pipefail
home="$PWD/.tools/wine"
export WINEPREFIX="$home/prefix" WINEDEBUG=-all

# Python under Wine takes only pipes for its standard streams.
windows() { : | wine "$@" 2>&1 | cat; }

if [ ! -d "$home/venv" ]; then
    micromamba create --quiet --yes --channel conda-forge --platform win-64 --prefix "$home/python" python=3.11
    # This holds a second copy of pip, and would hide Lib from a system that ignores letter case.
    rm -rf "$home/python/lib"
    windows winecfg -v win10
    # Wine 8 lacks this library, from which every extension written in Rust takes its random numbers.
    echo 'EXPORTS ProcessPrng = advapi32.SystemFunction036' > "$home/random.def"
    ld -m i386pep --shared --entry 0 -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" "$home/random.def"
    windows "$home/python/python.exe" -m venv "$home/venv"
fi

.venv/bin/uv pip install --quiet --python-platform x86_64-pc-windows-msvc --python-version 3.11 \
    --target "$home/venv/Lib/site-packages" --constraint constraints.txt --requirement pyproject.toml \
    hypothesis pytest pytest-timeout pytest-xdist
rm -rf "$home/wheel"
.venv/bin/uv build --quiet --wheel --out-dir "$home/wheel"
# Only Windows' own pip makes arx.exe.
windows "$home/venv/Scripts/python.exe" -m pip install --quiet --no-index --no-deps --force-reinstall \
    --disable-pip-version-check "$home"/wheel/*.whl

windows "$home/venv/Scripts/python.exe" -m pytest -p no:cacheprovider --timeout 600 --color no "$@"
