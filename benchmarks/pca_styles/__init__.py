"""Right solutions of `pca` in several styles, from which `benchmarks.varied` puts hand-ins together.

Any function must work beside any other style's, so those that others call return NumPy arrays, and no two styles give
one name to different helpers. A comment such as `# slip: axis=0 -> axis=1` offers a flaw: that edit to its line makes
the function fail an open case. A `slip` is one token, a `mistake` is known to the course, and `endless` hangs.
"""
