"""Prints each drawable of a SLOG-2 file as "name line microseconds info-in-hex".

Usage: mpe_drawables.py FOLDER-OF-SLOG2CHECK FILE
"""
import contextlib
import io
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, sys.argv[1])
import slog2check


class Lister(slog2check.Checker):
    def read_primitive(self, r):
        label = slog2check.Reader(r.data[r.at + 4:])
        drawable = super().read_primitive(r)
        length = round((drawable.times[-1] - drawable.times[0]) * 1e6)
        name = self.categories[drawable.category].name
        lines.append(f"{name} {drawable.lines[0]} {length} {label.blob().hex()}")
        return drawable


lines = []
with open(sys.argv[2], "rb") as file, contextlib.redirect_stdout(io.StringIO()):
    Lister(file.read()).run()
print("\n".join(lines))
