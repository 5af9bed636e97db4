"""browser.py PAGE...: opens each file in headless Chromium, and writes what it shows to PAGE.json."""
import json
import os
import pathlib
import subprocess
import sys
import tempfile

FACTS = """(async () => {
    const all = selector => [...document.querySelectorAll(selector)];
    const boxes = all("svg text").map(label => [label.getBoundingClientRect(), label.textContent]);
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const pixelsOf = async id => {
        const source = document.querySelector(`#${id} image`), image = new Image();
        if (!source) return null;
        image.src = source.getAttribute("href");
        await image.decode();
        const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d", {willReadFrequently: true});
        canvas.drawImage(image, 0, 0);
        const colourAt = (x, y) => [...canvas.getImageData(x * image.width, y * image.height, 1, 1).data];
        return {width: image.width, height: image.height, colourAt};
    };
    const timeline = await pixelsOf("timeline"), matrix = await pixelsOf("matrix");
    const legend = all("#timeline .key:not(.stroke)").map(key =>
        [key.textContent, getComputedStyle(key).borderLeftColor.match(/\\d+/g).map(Number)]);
    const meaningOf = pixel => legend.find(([, colour]) => colour.every((c, i) => c == pixel[i]))?.[0];
    const path = document.querySelector("#timeline .critical"), underPath = [];
    for (let i = 0; path && i < 500; i++) {
        const {x, y} = path.getPointAtLength((i + 0.5) / 500 * path.getTotalLength());
        const plot = document.querySelector("#timeline image").getBBox();
        underPath.push(meaningOf(timeline.colourAt(x / plot.width, y / plot.height)) ?? "other");
    }
    return {
        text: document.body.innerText,
        elements: [...new Set(all("*").map(element => element.localName))],
        ids: all("[id]").map(element => element.id),
        cells: all("td").map(cell => cell.textContent),
        rows: all("#timeline text.end").map(label => label.firstChild.data),
        bars: all("#balance .bar rect:first-of-type").map(bar => bar.height.baseVal.value),
        legend: Object.fromEntries(legend),
        under_path: underPath,
        matrix: matrix && Array.from({length: matrix.height}, (_, y) => Array.from({length: matrix.width},
            (_, x) => 255 - matrix.colourAt((x + 0.5) / matrix.width, (y + 0.5) / matrix.height)[0])),
        too_wide: document.documentElement.scrollWidth > innerWidth,
        collisions: boxes.filter(([a], i) => boxes.slice(i + 1).some(([b]) => meet(a, b))).map(box => box[1]),
    };
})()"""


class Browser:
    """Speaks the DevTools protocol over pipes."""

    def __init__(self, profile):
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
                 "--disable-background-networking", "--disable-component-update", "--window-size=1280,900",
                 "--remote-debugging-pipe", f"--user-data-dir={profile}"] + ["--no-sandbox"] * (os.geteuid() == 0)
        self.process = subprocess.Popen(["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", *flags],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread, self.events, self.session = b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Log"):
            self.call(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read(1 << 20)
            assert more, "Chromium ended"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        self.process.stdin.write(json.dumps(dict(id=1, method=method, params=params, **self.session)).encode() + b"\0")
        while "id" not in (reply := self.receive()):
            pass
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def examine(self, page):
        address, self.events = pathlib.Path(page).resolve().as_uri(), []
        self.call("Page.navigate", url=address)
        while not self.seen("Page.loadEventFired"):
            self.receive()
        reply = self.call("Runtime.evaluate", expression=FACTS, awaitPromise=True, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        urls = [event["request"]["url"] for event in self.seen("Network.requestWillBeSent")]
        return dict(reply["result"]["value"],
                    requests=[url for url in urls if url != address and not url.startswith("data:")],
                    errors=[event["entry"]["text"] for event in self.seen("Log.entryAdded")])

    def close(self):
        self.process.stdin.close()
        self.process.wait()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        browser = Browser(folder)
        try:
            for name in sys.argv[1:]:
                pathlib.Path(f"{name}.json").write_text(json.dumps(browser.examine(name)))
        finally:
            browser.close()
