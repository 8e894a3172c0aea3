"""One small interface to Chromium, through Playwright, and to Firefox, through WebDriver BiDi.

Playwright drives only its own build of Firefox reliably, which is not the one that people have.
"""

import itertools
import json
import re
import subprocess
import time
from contextlib import ExitStack

PATIENCE_SECONDS = 180  # The first fit after an install compiles the learners.
CURSOR = "body:not(.paused) .card[aria-current=true]"
OPEN_ROW = f"{CURSOR}[data-state=pending]"
# Notes each error of a script, and each load from elsewhere that the page's policy stopped.
WATCHER = """() => {
    window.problems = [];
    addEventListener("error", (event) => problems.push(event.message));
    addEventListener("securitypolicyviolation", (event) => problems.push(event.blockedURI));
    addEventListener("unhandledrejection", (event) => {
        setTimeout(() => event.defaultPrevented || problems.push(String(event.reason)));
    });
}"""


def eventually(condition, describe=lambda: ""):
    """The first true value of `condition`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, f"It never came to pass. {describe()}"
        time.sleep(0.03)
    return value


def visible(selector):
    """A script for the list of the elements that match and are on show."""
    return f"[...document.querySelectorAll({json.dumps(selector)})].filter((it) => it.checkVisibility())"


class Tab:
    """What a person does in a tab. Subclasses supply `goto`, `run`, `key`, `mouse` and `close`."""

    def texts(self, selector):
        return self.run(f"{visible(selector)}.map((it) => it.textContent)")

    def of(self, selector, expression):
        return self.run(f"document.querySelector({json.dumps(selector)})?.{expression}")

    def until(self, condition):
        return eventually(condition, lambda: self.run("document.body.innerText"))

    def sees(self, selector, words=""):
        return self.until(lambda: [text for text in self.texts(selector) if words in text])[0]

    def row(self, selector=OPEN_ROW):
        """The id of the row under the cursor, once there is one."""
        return self.until(lambda: self.of(selector, "dataset.id"))

    def ids(self):
        return self.run("[...document.querySelectorAll('.card')].map((it) => it.dataset.id)")

    def press(self, *keys):
        for key in keys:
            self.key(key)

    def answer(self, *keys):
        """Press keys on the next open row, and return its id."""
        id = self.row()
        self.press(*keys)
        return id

    def saved(self):
        self.sees("#saving", "All saved")

    def center(self, selector, words=""):
        self.sees(selector, words)
        return self.run(f"""(() => {{
            const node = {visible(selector)}.find((it) => it.textContent.includes({json.dumps(words)}));
            node.scrollIntoView({{block: "nearest"}});
            const box = node.getBoundingClientRect();
            return [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)];
        }})()""")

    def click(self, selector, words="", clicks=1):
        place = self.center(selector, words)
        self.mouse(place, place, clicks)

    def choose(self, selector, words):
        self.sees(selector)
        self.run(f"""(() => {{
            const select = document.querySelector({json.dumps(selector)});
            select.value = [...select.options].find((it) => it.text.includes({json.dumps(words)})).value;
            select.dispatchEvent(new Event("change"));
        }})()""")

    def reload(self):
        self.goto(self.run("location.href"))


class Chromium:
    def __init__(self, playwright, executable):
        self.browser = playwright.chromium.launch(executable_path=executable, args=["--disable-gpu"])

    def new_profile(self, **options):
        profile = self.browser.new_context(**options)
        profile.add_init_script(f"({WATCHER})()")
        return profile

    def new_tab(self, profile):
        return ChromiumTab(profile.new_page())

    def close_profile(self, profile):
        profile.close()

    def close(self):
        self.browser.close()


class ChromiumTab(Tab):
    def __init__(self, page):
        self.page = page
        self.goto, self.run, self.key, self.close = page.goto, page.evaluate, page.keyboard.press, page.close

    def mouse(self, start, end, clicks=1):
        for click in range(clicks):
            self.page.mouse.move(*start)
            self.page.mouse.down(click_count=click + 1)
            self.page.mouse.move(*end)
            self.page.mouse.up(click_count=click + 1)


class Firefox:
    def __init__(self, executable, folder):
        from websockets.sync.client import connect

        command = [executable, "--headless", "--profile", folder, "--remote-debugging-port", "0"]
        log = folder / "log"
        with log.open("w") as output:
            self.process = subprocess.Popen(command, stdout=output, stderr=output)
        address = eventually(lambda: re.search(r"listening on (ws://\S+)\n", log.read_text()), log.read_text)[
            1
        ]
        self.stack = ExitStack()
        connection = connect(
            f"{address}/session", proxy=None, open_timeout=PATIENCE_SECONDS, ping_interval=None
        )
        self.socket = self.stack.enter_context(connection)
        self.numbers = itertools.count()
        self.send("session.new", capabilities={})
        self.send("script.addPreloadScript", functionDeclaration=WATCHER)

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.numbers), "method": method, "params": params}))
        reply = json.loads(self.socket.recv(PATIENCE_SECONDS))
        assert reply["type"] == "success", reply
        return reply["result"]

    def new_profile(self):
        return self.send("browser.createUserContext")["userContext"]

    def new_tab(self, profile):
        return FirefoxTab(
            self, self.send("browsingContext.create", type="window", userContext=profile)["context"]
        )

    def close_profile(self, profile):
        self.send("browser.removeUserContext", userContext=profile)

    def close(self):
        self.send("browser.close")
        self.stack.close()
        self.process.wait()


class FirefoxTab(Tab):
    # From the WebDriver standard's table of keys.
    KEYS = {  # noqa: RUF012
        "Backspace": "\ue003",
        "Enter": "\ue006",
        "Shift": "\ue008",
        "Control": "\ue009",
        "Escape": "\ue00c",
        "PageDown": "\ue00f",
        "Home": "\ue011",
        "ArrowLeft": "\ue012",
        "ArrowUp": "\ue013",
        "ArrowRight": "\ue014",
        "ArrowDown": "\ue015",
        "Delete": "\ue017",
    }

    def __init__(self, firefox, context):
        self.send, self.context = firefox.send, context

    def goto(self, link):
        self.send("browsingContext.navigate", context=self.context, url=link, wait="complete")

    def run(self, script):
        expression = f"JSON.stringify(({script}) ?? null)"
        reply = self.send(
            "script.evaluate", expression=expression, target={"context": self.context}, awaitPromise=False
        )
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def key(self, chord):
        keys = [self.KEYS.get(key, key) for key in re.split(r"(?<=.)\+", chord)]
        downs = [{"type": "keyDown", "value": key} for key in keys]
        self._perform("key", downs + [{"type": "keyUp", "value": key} for key in reversed(keys)])

    def mouse(self, start, end, clicks=1):
        first, last = ({"type": "pointerMove", "x": x, "y": y} for x, y in (start, end))
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._perform("pointer", [first, *([down, up] * clicks if start == end else [down, last, up])])
        self.send("input.releaseActions", context=self.context)

    def close(self):
        self.send("browsingContext.close", context=self.context)

    def _perform(self, kind, actions):
        self.send(
            "input.performActions",
            context=self.context,
            actions=[{"type": kind, "id": kind, "actions": actions}],
        )
