"""A person at the play page, and positions to put before them."""

import ttr_sim as ttr

LAPTOP, TABLET = {"width": 1280, "height": 720}, {"width": 1024, "height": 768}
UPRIGHT, PHONE = {"width": 768, "height": 1024}, {"width": 390, "height": 800}
READY = "body[aria-busy=false]:not([data-phase=waiting])"
MIDDLE_OF_SPACE = """(node) => {
    const [a, b] = node.querySelector(".target").points;
    const { x, y } = new DOMPoint((a.x + b.x) / 2, (a.y + b.y) / 2).matrixTransform(node.getScreenCTM());
    return [x, y];
}"""

CENTRE = """(node) => {
    node.scrollIntoView({ block: "nearest" });
    const { x, y, width, height } = node.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
}"""
STICKS_OUT = """(nodes) => nodes.filter((node) => {
    const [inner, outer] = [node, node.parentElement].map((each) => each.getBoundingClientRect());
    return inner.left < outer.left - 0.5 || inner.right > outer.right + 0.5 || node.scrollWidth > node.clientWidth + 1;
}).map((node) => node.textContent)"""
OUT_OF_SIGHT = """(nodes) => nodes.filter((node) => {
    const { x, top, bottom, width } = node.getBoundingClientRect();
    return ![top + 2, bottom - 2].every((y) => node.contains(document.elementFromPoint(x + width / 2, y)));
}).map((node) => node.textContent)"""
LINES = "(lines) => lines.map((line) => line.getAttribute('points'))"


class Person:
    """Turns actions into mouse clicks."""

    def __init__(self, page, match, address):
        self.page, self.match, self.board = page, match, match.edition.board
        page.goto(address)
        self.wait()

    def press(self, selector):
        """A click at an element's centre, which reaches it only if nothing lies on top."""
        self.page.mouse.click(*self.page.eval_on_selector(selector, CENTRE))

    def point(self, selector):
        self.page.mouse.move(*self.page.eval_on_selector(selector, CENTRE))

    def press_route(self, index):
        self.page.mouse.click(*self.page.eval_on_selector(f'[data-route="{index}"]', MIDDLE_OF_SPACE))

    def wait(self):
        """Until the page has caught up, and it is the person's move or the end."""
        self.page.wait_for_function(f"document.querySelector('{READY}')", polling=5)

    def reload(self):
        self.page.reload()
        self.wait()

    def click(self, action):
        verb, _, rest = action.partition(" ")
        if verb == "claim":
            self.page.mouse.click(*self.page.eval_on_selector(f'[aria-label="{action}"]', MIDDLE_OF_SPACE))
        elif verb == "station":
            self.press(f'[data-city="{self.board.cities.index(rest)}"] .target')
        elif verb == "keep":
            for place in rest.split():
                self.press(f"label.ticket:nth-of-type({place})")
            self.press("#keep")
        elif verb == "confirm":
            self.press("#trade")
        else:
            self.press(f'[data-action="{action}"]')

    def play(self, *actions):
        version = self.match.version
        for action in actions:
            self.click(action)
        self.page.wait_for_function(
            f"document.querySelector('{READY}') && document.body.dataset.version > {version}", polling=5
        )

    def texts(self, selector):
        texts = self.page.eval_on_selector_all(selector, "(nodes) => nodes.map((node) => node.innerText)")
        return [" ".join(text.split()) for text in texts]

    def routes_lit(self, glow):
        lit = self.page.eval_on_selector_all(f".glow{glow} polyline", LINES)
        lines = self.page.eval_on_selector_all(".route .target", LINES)
        return [route for route, line in zip(self.board.routes, lines, strict=True) if line in lit]

    @property
    def mine(self):
        return self.match.game.position()["players"][self.match.seat]

    def finish(self, choose):
        while not self.match.game.over:
            game = self.match.game.copy()
            actions = [choose(game.view(game.seat))]
            game.step(actions[0])
            if game.position()["phase"] == "pay":
                actions.append(choose(game.view(game.seat)))
            self.play(*actions)


def eager(view):
    """Builds one station, goes for tunnels, and else claims the longest route."""
    actions = [view.describe(action) for action in view.legal_actions()]
    routes = {text: view.edition.route_for(text) for text in actions if text.startswith("claim ")}
    best = max(routes, key=lambda text: (routes[text].tunnel, routes[text].length), default=None)
    return "station Wien" if "station Wien" in actions else best or actions[0]


def sketch(edition, mine, rival=None, **more):
    return ttr.Game.from_position({"edition": edition, "players": [mine, rival or {}], **more})
