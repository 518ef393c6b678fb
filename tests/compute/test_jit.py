import subprocess
import sys

from helpers import write

IMPORT = "from embedtool.compute.jit import inlined, kernel\n"
RUN = """
from embedtool.compute.jit import is_to_compile
from outer import scaled
print(int(is_to_compile(scaled)), scaled(1), len(scaled.stats.cache_hits))
"""


def test_the_cache_notices_a_changed_helper_or_constant_in_another_file():
    def run(step, factor):
        write("inner.py", f"{IMPORT}@inlined\ndef plus(x): return x + {step}\n")
        write("constants.py", f"FACTOR = {factor}\n")
        return subprocess.check_output([sys.executable, "-B", "-c", RUN], text=True).split()

    write("middle.py", f"{IMPORT}from inner import plus\n@inlined\ndef twice(x): return plus(plus(x))\n")
    imports = f"{IMPORT}from constants import FACTOR\nfrom middle import twice\n"
    write("outer.py", f"{imports}@kernel\ndef scaled(x): return FACTOR * twice(x)\n")
    found = [run(1, 10), run(1, 10), run(2, 10), run(2, 20)]
    assert found == [["1", "30", "0"], ["0", "30", "1"], ["1", "50", "0"], ["1", "100", "0"]]


def test_a_helper_is_compiled_once_for_all_constants():
    code = "@inlined\ndef plus(x, y): return x + y\n@kernel\ndef both(x): return plus(x, 1) * plus(x, 2)\n"
    write("once.py", f"{IMPORT}{code}print(both(3), len(plus.signatures))")
    assert subprocess.check_output([sys.executable, "-B", "once.py"], text=True).split() == ["20", "1"]
