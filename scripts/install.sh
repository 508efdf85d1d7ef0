#!/bin/sh
# Usage: install.sh ENVIRONMENT PIP-ARGUMENTS...
# Installs into a virtual environment, made if need be, with the CPU build of torch.
set -eu

environment=$1
shift
torch=torch==2.13.0
torch_index=${TORCH_INDEX:-https://download.pytorch.org/whl/cpu}

fail() {
    echo "$1" >&2
    exit 1
}

pip_install() {
    "$environment/bin/python" -P -m pip install --disable-pip-version-check "$@"
}

find_python() {
    for python in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11}; do
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && return
    done
    fail "Sayso needs Python 3.11 or later. Install it, or name it: make PYTHON=/path/to/python3"
}

if ! "$environment/bin/python" -P -c 'import pip' 2>/dev/null; then
    find_python
    "$python" -m venv "$environment" ||
        fail "Could not make $environment. On Debian and Ubuntu: sudo apt install python3-venv"
fi

# On Linux, PyPI's torch brings gigabytes of CUDA, which Sayso does not use. Only CPU builds are named +cpu.
if [ "$(uname)" = Linux ]; then
    torch=$torch+cpu
    pip_install --no-deps "$torch" 2>/dev/null ||
        pip_install --no-deps --retries 1 --timeout 20 --index-url "$torch_index" "$torch" ||
        fail "Could not get $torch. Check your connection, or set TORCH_INDEX to a mirror of PyTorch's CPU index."
fi

# Naming torch again makes pip fail rather than swap it for another build.
pip_install "$torch" "$@"
