#!/usr/bin/env bash
# Runs the tests against a build with AddressSanitizer and UBSan, in a copy of the checkout.
# Needs gcc, and a Python with the test extra, Cython and setuptools. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/../.."
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
git ls-files -z | xargs -0 cp --parents -t "$copy"
cd "$copy"

sed -i 's/"-O3", "-g0"/"-O1", "-g1"/' setup.py  # builds several times sooner, and names lines
sanitizers="-fsanitize=address,undefined -fno-sanitize-recover=undefined"
CFLAGS="$sanitizers -fno-omit-frame-pointer" LDFLAGS="$sanitizers" \
  python setup.py --quiet build_ext --inplace
ln -s ../corpora structk/corpora

# Python itself isn't instrumented, so the runtime is preloaded, and its leaks are ignored.
# The sanitizer holds on to freed memory, so the test that bounds a fit's memory is left out.
LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so)" \
  ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 PYTHONMALLOC=malloc PYTHONPATH="$copy" \
  python -m pytest --capture=sys "${@:-tests}" \
  --deselect tests/test_scale.py::test_training_stays_within_the_cache_and_the_index
