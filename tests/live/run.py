#!/usr/bin/env python3
"""Runs the tests of this folder, or those that are named as for `unittest`. Needs root; see scripts/test-live."""

import sys
import unittest
from pathlib import Path

from real_pool import enter_namespaces

if __name__ == "__main__":
    enter_namespaces()
    everything = ["discover", "-s", str(Path(__file__).parent)]
    unittest.main(module=None, argv=[sys.argv[0], *(sys.argv[1:] or everything), "-v"])
