"""Lists a SLOG-2 file through the independent checker: slog2_drawables.py CHECKER_FOLDER FILE

Arrows are "name|from|to|start|end|last value", and categories "legend|name|inclusive|exclusive".
"""
import contextlib
import importlib
import io
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, sys.argv[1])
slog2check = importlib.import_module("slog2check")
lines = []


class Lister(slog2check.Checker):
    def read_primitive(self, r):
        start = r.at
        primitive = super().read_primitive(r)
        category = self.categories[primitive.category]
        if primitive.category >= 0 and category.topology == slog2check.ARROW:
            info_end = start + 6 + int.from_bytes(r.data[start + 4:start + 6], "big")
            value = int.from_bytes(r.data[info_end - 8:info_end], "big")
            lines.append((category.name, *primitive.lines, *primitive.times, value))
        return primitive


with open(sys.argv[2], "rb") as file, contextlib.redirect_stdout(io.StringIO()):
    lister = Lister(file.read())
    lister.run()
lines += [("legend", c.name, c.incl, c.excl) for c in lister.categories.values()]
for line in lines:
    print(*line, sep="|")
