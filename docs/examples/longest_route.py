"""A bot that needs only Python's standard library: it claims the longest route that it can pay for.

ttr-sim tournament --agents 'exec:python3 longest_route.py' greedy
"""

import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        lengths = {f"claim {r['a']}-{r['b']} {r['color']}": r["length"] for r in message["board"]["routes"]}
    elif message["type"] == "act":
        # With no claim, this is the first legal action: a blind draw, the fewest tickets or the first payment.
        print(max(message["legal"], key=lambda action: lengths.get(action, 0)), flush=True)
