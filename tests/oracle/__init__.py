"""A slow, plain Ticket to Ride that the engine is compared with.

It was written from the rules alone and shares no code with the engine, only the boards. Numbers in
comments are the rulings of docs/rules.md. Keep it obvious: it is only useful while it is easy to check.
"""
